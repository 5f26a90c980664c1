/* A unified profile with what the analyses found in it: the content of a summary file. */
#ifndef RF_MODEL_SUMMARY_H
#define RF_MODEL_SUMMARY_H

#include "base/ranges.h"
#include "model/diagnosis.h"
#include "model/profile.h"

/* One value of one row, over the locations that have it. */
typedef struct {
    double sum;
    double mean;
    double std;
    double min;
    double q1;
    double median;
    double q3;
    double max;
    double mean_all; /* over all locations that have any value */
    int64_t max_location;
} rf_spread;

typedef struct {
    uint64_t present;
    double calls;
    double inclusive_overhead;
    double exclusive_overhead;
} rf_row_sums;

/* For each region, or for a stretch of the tree's nodes. Rows are counted from its start. */
typedef struct {
    size_t metric_count;
    size_t first_row;
    size_t row_count;
    double total_calls; /* is set when the stretches are joined */
    rf_row_sums *sums;
    rf_spread *spreads; /* by row, then metric, then inclusive and exclusive */
} rf_statistics;

static inline rf_spread *rf_inclusive_of(const rf_statistics *statistics, size_t row, size_t metric)
{
    return &statistics->spreads[2 * (row * statistics->metric_count + metric)];
}

static inline rf_spread *rf_exclusive_of(const rf_statistics *statistics, size_t row, size_t metric)
{
    return rf_inclusive_of(statistics, row, metric) + 1;
}

void rf_statistics_release(rf_statistics *statistics);

/* Every location of the run, in order. */
typedef struct {
    rf_location_facts *locations;
    double *totals; /* each one's additive exclusive sum of the first metric */
    bool *has_values;
    size_t count;
    size_t rank_count;
    double elapsed; /* of the longest */
    rf_strings hosts;
} rf_census;

void rf_census_release(rf_census *census);

/* How many locations have any value. */
size_t rf_census_population(const rf_census *census);

/* The number of a location, or -1 if the run has none such. */
int64_t rf_census_find(const rf_census *census, int32_t rank, int32_t thread);

/* A region that sets a cluster apart: mean exclusive values inside and outside it. */
typedef struct {
    uint32_t region;
    double value;
    double others;
} rf_feature;

enum { RF_MOST_FEATURES = 5 };

typedef struct {
    size_t size;
    size_t representative; /* a location */
    rf_feature features[RF_MOST_FEATURES];
    size_t feature_count;
} rf_cluster;

/* All zeros is an empty summary. All but the tree's statistics is known on every process. */
typedef struct {
    rf_profile profile;
    rf_census census;
    rf_statistics regions;
    rf_statistics tree;   /* a stretch on each process, or all on the first */
    rf_cluster *clusters; /* the largest first */
    size_t cluster_count;
    rf_diagnosis diagnosis; /* partly on the first process */
    size_t shown_metric;    /* for outputs that hold one metric, or show one first */
    bool complete;          /* false after salvage */
    const char *command;    /* that made it; borrowed, and may be NULL */
} rf_summary;

void rf_summary_release(rf_summary *summary);

/* By name, in any case of letters; NULL is the first. */
bool rf_find_metric(const rf_summary *summary, const char *name, size_t *metric, rf_error *error);

/* The sum over all locations and additive regions. */
double rf_summary_total(const rf_summary *summary, size_t metric);

/*
 * Up to `most` regions, by the first metric's falling exclusive sum, those that are not additive
 * last. The caller frees them.
 */
uint32_t *rf_summary_heaviest(const rf_summary *summary, size_t most);

/* The ranks that have a location in `cluster`. The caller releases them. */
rf_ranges rf_summary_cluster_ranks(const rf_summary *summary, size_t cluster);

/* Whether correction took more than half of the region's measured inclusive time. */
bool rf_summary_is_mostly_overhead(const rf_summary *summary, uint32_t region);

#endif
