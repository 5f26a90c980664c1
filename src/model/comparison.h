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
    RF_LOWER, /* these two are for a ratio of which more may be good or bad */
    RF_HIGHER,
} rf_verdict;

/* Why a row has another verdict than its means suggest, or grew and is no regression. */
typedef enum {
    RF_REASON_NONE,
    RF_REASON_THRESHOLD,
    RF_REASON_SMALL_SHARE,
    RF_REASON_NOT_ADDITIVE,
    RF_REASON_FEW_SAMPLES,
    RF_REASON_SAMPLING_NOISE,
    RF_REASON_RUN_NOISE,
    RF_REASON_UNSAMPLED,
    RF_REASON_NO_LONGER,
    RF_REASON_SLOWEST_RANK,
} rf_reason;

const char *rf_comparison_verdict_name(rf_verdict verdict);
const char *rf_comparison_reason_text(rf_reason reason);

/* Means over each side's runs, with 0 where a run lacks the row. */
typedef struct {
    rf_means before;
    rf_means after;
    double slowest_before; /* the highest rank's value, of the kind that the row is judged by */
    double slowest_after;
    double p_value; /* one-sided and adjusted for the number of rows; NaN if it was not tested */
    rf_verdict verdict;
    rf_reason reason;
    bool is_regression;
} rf_difference;

/* All zeros is an empty comparison. */
typedef struct {
    rf_series series; /* the runs before, then those after */
    size_t before_count;
    double threshold; /* a share, such as 0.1 */
    bool is_tested;   /* there were repeated runs by which to judge the noise */
    bool is_neutral;  /* the metric does not say whether more is better or worse */

    /* A run as a whole has its value as both means. These are NaN if some run does not say. */
    rf_difference total;
    rf_difference slowest;
    rf_difference elapsed;

    rf_difference *regions; /* judged by their exclusive values */
    rf_difference *nodes;   /* judged by their inclusive values; NULL if a run is flat */
    size_t regression_count;

    /* The shares of each side's total in regions that the other side lacks. */
    double vanished_share;
    double new_share;
} rf_comparison;

/* Whether both sides have so much without a counterpart that a slowdown could hide in it. */
bool rf_comparison_is_poorly_matched(const rf_comparison *comparison);

void rf_comparison_release(rf_comparison *comparison);

#endif
