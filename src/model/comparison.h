/* What changed from one set of runs to another: the result of `diff`. */
#ifndef RF_MODEL_COMPARISON_H
#define RF_MODEL_COMPARISON_H

#include "model/series.h"

typedef enum {
    RF_UNCHANGED, /* or by too little, or within the noise */
    RF_FASTER,
    RF_SLOWER,
    RF_NEW,
    RF_VANISHED,
} rf_verdict;

const char *rf_verdict_name(rf_verdict verdict);

/* Means over each side's runs, with 0 where a run lacks the row. */
typedef struct {
    rf_means before;
    rf_means after;
    double p_value; /* one-sided and adjusted for the number of rows; NaN if it was not tested */
    rf_verdict verdict;
    bool is_regression;
} rf_difference;

/* All zeros is an empty comparison. */
typedef struct {
    rf_series series; /* the runs before, then those after */
    size_t before_count;
    double threshold; /* a share, such as 0.1 */
    bool is_tested;   /* there were repeated runs by which to judge the noise */

    rf_difference total;
    rf_difference *regions; /* judged by their exclusive values */
    rf_difference *nodes;   /* judged by their inclusive values; NULL if a run is flat */
    size_t regression_count;
} rf_comparison;

void rf_comparison_release(rf_comparison *comparison);

#endif
