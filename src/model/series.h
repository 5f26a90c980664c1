/* Several runs side by side, over the union of their regions and trees. For comparing them. */
#ifndef RF_MODEL_SERIES_H
#define RF_MODEL_SERIES_H

#include "model/summary.h"

/* Nothing is concluded from fewer samples than this. */
enum { RF_MIN_SAMPLES = 20 };

/*
 * Means over a run's ranks, so that runs of different sizes compare. A rank's value is that of its
 * busiest thread, which idle threads do not dilute, or of its busiest GPU stream if no thread has
 * the row. A minimum or maximum stays one.
 */
typedef struct {
    double inclusive;
    double exclusive;
} rf_means;

/* What one run has of one region or call path. */
typedef struct {
    uint32_t row;
    uint32_t run;
    rf_means means;

    /* These describe the exclusive value of a region, and the inclusive value of a call path. */
    double slowest; /* the highest rank's */
    double main;    /* the mean main thread's */
    double samples; /* how many stand behind the mean; infinite if it was not sampled */

    bool is_apart;   /* it is of GPU streams, and the run's total is of threads */
    bool is_mpi;     /* it is time in MPI */
    bool is_waiting; /* it is time in which threads idle, wait for each other or only help */
} rf_series_value;

/* The values of all regions or all call paths. A run that lacks a row takes no room in it. */
typedef struct {
    rf_series_value *items; /* once finished: by row, then run */
    size_t count;
    size_t capacity;
    size_t *starts; /* once finished: of each row, and then the end */
} rf_series_values;

typedef struct {
    const rf_series_value *items;
    size_t count;
} rf_series_row;

typedef struct {
    const char *name;
    size_t ranks;
    double threads;       /* of the mean rank */
    double parameter;     /* what the runs vary */
    double elapsed;       /* seconds; NaN if unknown, or if the metric is not time */
    double total;         /* of the mean rank; NaN if there is no sum */
    double slowest;       /* the highest rank's total, or NaN */
    double sample_weight; /* the value of the mean sample; 0 if the metric was not sampled */
} rf_series_run;

/* All zeros is an empty series. It owns all the strings. */
typedef struct {
    const char *metric;
    const char *unit;
    rf_aggregation aggregation;
    const char *expression; /* of the metric in the first run if it is derived, or "" */
    rf_regions regions;     /* each as the first run that has it calls it */
    rf_tree tree;
    rf_series_values region_values;
    rf_series_values node_values;
    bool has_flat_run;      /* then call paths cannot be compared */
    bool has_estimated_run; /* of its tree */
    bool has_partial_run;
    const char *selection;     /* the options of the first run's selection, or "" */
    bool has_other_selections; /* some run has another */
    rf_series_run *runs;
    size_t run_count;
    rf_strings strings;
} rf_series;

void rf_series_release(rf_series *series);

/* Values must come in the order of their runs. */
void rf_series_add_value(rf_series_values *values, rf_series_value value);

/* Call after the last run: sorts the regions, the tree and the values. */
void rf_series_finish(rf_series *series);

/* Of a finished series: the values of the runs that have the row. */
static inline rf_series_row rf_series_row_of(const rf_series_values *values, size_t row)
{
    size_t count = values->starts[row + 1] - values->starts[row];

    return (rf_series_row){count > 0 ? values->items + values->starts[row] : NULL, count};
}

/* Of a finished series: whether some run has the region only on GPU streams, beside its threads. */
bool rf_series_is_apart(const rf_series *series, size_t region);

/* Of a finished series: whether the region's exclusive values are a part of the runs' totals. */
bool rf_series_is_in_total(const rf_series *series, size_t region);

/* Whether a rank of some run has several threads. */
bool rf_series_has_threads(const rf_series *series);

/* What its values are, over the ranks: "mean", "minimum", "maximum" or a formula's. */
const char *rf_series_noun(const rf_series *series);

#endif
