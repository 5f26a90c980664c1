/* Decides which differences between two sets of runs are real, and large enough to matter. */
#ifndef RF_ANALYSIS_COMPARE_COMPARE_H
#define RF_ANALYSIS_COMPARE_COMPARE_H

#include "model/comparison.h"

#define RF_DEFAULT_THRESHOLD 0.10
#define RF_DEFAULT_MIN_SHARE 0.005

/*
 * The comparison has its finished series, `before_count` and `threshold`. A row changed if it did
 * by more than the threshold, by at least `min_share` of the total, and, with repeated runs, by
 * more than their noise explains.
 */
void rf_compare(rf_comparison *comparison, double min_share);

#endif
