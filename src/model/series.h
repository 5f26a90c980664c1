/* Several runs side by side, over the union of their regions and trees. For comparing them. */
#ifndef RF_MODEL_SERIES_H
#define RF_MODEL_SERIES_H

#include "model/summary.h"

/* Means over a run's locations, so that runs of different sizes compare. NaN if it lacks the row.
 */
typedef struct {
    double inclusive;
    double exclusive;
} rf_means;

typedef struct {
    const char *name;
    size_t ranks;
    double parameter; /* what the runs vary */
    double elapsed;   /* seconds, or NaN */
    double total;     /* the mean location's sum of exclusive values */
    rf_means *regions;
    rf_means *nodes;
    size_t region_count; /* of the union when this run was added, until the series is finished */
    size_t node_count;
} rf_series_run;

/* All zeros is an empty series. It owns all the strings. */
typedef struct {
    const char *metric;
    const char *unit;
    rf_regions regions;
    rf_tree tree;
    bool has_flat_run;      /* then call paths cannot be compared */
    bool has_estimated_run; /* of its tree */
    bool has_partial_run;
    rf_series_run *runs;
    size_t run_count;
    rf_strings strings;
} rf_series;

void rf_series_release(rf_series *series);

/* `summary` must have the statistics of its tree, as on the first process. */
void rf_series_add(rf_series *series, const rf_summary *summary, size_t metric, const char *name,
                   double parameter);

/* Call after the last run: sorts regions and tree, and gives every run a value for each row. */
void rf_series_finish(rf_series *series);

#endif
