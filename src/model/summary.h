/* A unified profile with what the analyses found in it: the content of a summary file. */
#ifndef RF_MODEL_SUMMARY_H
#define RF_MODEL_SUMMARY_H

#include "base/ranges.h"
#include "model/diagnosis.h"
#include "model/distribution.h"
#include "model/location_table.h"
#include "model/profile.h"

typedef struct {
    uint64_t present;
    double calls;
    double inclusive_overhead;
    double exclusive_overhead;
    uint64_t gpu_present; /* the parts of `present` and `calls` that are on GPU streams */
    double gpu_calls;
} rf_row_sums;

/*
 * The statistics of each region, or of a range of the tree's nodes. Rows are counted from the start
 * of the range.
 */
typedef struct {
    size_t metric_count;
    size_t first_row;
    size_t row_count;
    double total_calls; /* is set when the ranges are joined */
    rf_row_sums *sums;
    rf_distribution *distributions; /* by row, then metric, then inclusive and exclusive */
} rf_statistics;

static inline rf_distribution *rf_inclusive_of(const rf_statistics *statistics, size_t row,
                                               size_t metric)
{
    return &statistics->distributions[2 * (row * statistics->metric_count + metric)];
}

static inline rf_distribution *rf_exclusive_of(const rf_statistics *statistics, size_t row,
                                               size_t metric)
{
    return rf_inclusive_of(statistics, row, metric) + 1;
}

void rf_statistics_release(rf_statistics *statistics);

/* A region that sets a cluster apart: mean exclusive values inside and outside it. */
typedef struct {
    uint32_t region;
    double value;
    double others;
    rf_location_kind kind; /* of the locations that the values are of; `main` among threads */
} rf_feature;

enum { RF_MAX_FEATURES = 5 };

typedef struct {
    size_t size;           /* in ranks, or in threads if those are compared */
    size_t representative; /* a location: that thread, or that rank's first */
    rf_feature features[RF_MAX_FEATURES];
    size_t feature_count;
} rf_cluster;

/*
 * All zeros is an empty summary. Every process has all results, except where a member's comment
 * says otherwise.
 */
typedef struct {
    rf_profile profile;
    rf_location_table location_table;
    rf_statistics regions;
    rf_statistics tree;   /* a range on each process, or all on the first */
    rf_cluster *clusters; /* the largest first */
    size_t cluster_count;
    rf_diagnosis diagnosis; /* partly on the first process */
    size_t shown_metric;    /* for outputs that hold one metric, or show one first */
    bool complete;          /* false after salvage */
    const char *command;    /* that made it; borrowed, and may be NULL */

    struct rf_batch_source *source; /* of stored results, or NULL; see model/batches.h */
} rf_summary;

void rf_summary_release(rf_summary *summary);

/* Finds a metric by name, ignoring case. NULL stands for the first metric. */
bool rf_summary_find_metric(const rf_summary *summary, const char *name, size_t *metric,
                            rf_error *error);

/* The sum over a device's locations and the additive regions. NaN unless the metric is a sum. */
double rf_summary_device_total(const rf_summary *summary, size_t metric, rf_device device);

/* The same for the run's main device. */
double rf_summary_total(const rf_summary *summary, size_t metric);

/*
 * Returns up to `most` regions in descending order of the first metric's exclusive value, with
 * those that are not additive last. The caller frees them.
 */
uint32_t *rf_summary_heaviest(const rf_summary *summary, size_t most);

/* The ranks that have a location in `cluster`. The caller releases them. */
rf_ranges rf_summary_cluster_ranks(const rf_summary *summary, size_t cluster);

/* Whether correction took more than half of the region's measured inclusive time. */
bool rf_summary_is_mostly_overhead(const rf_summary *summary, uint32_t region);

#endif
