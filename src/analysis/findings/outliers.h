/* Which of some ranks or threads take clearly longer than the rest. */
#ifndef RF_ANALYSIS_FINDINGS_OUTLIERS_H
#define RF_ANALYSIS_FINDINGS_OUTLIERS_H

#include "base/ranges.h"

typedef struct {
    rf_ranges numbers;
    size_t count;   /* 0 if all take about as long */
    size_t slowest; /* an index into the values */
    double mean;
    double excess; /* of the slowest over the mean of all */

    /* The rest. The mean is over all of them, also those with no time. */
    size_t other_count;
    size_t absent_count;
    double others_mean;
} rf_outliers;

/*
 * The slow ones are those nearer to the slowest than to the mean. `numbers` name the values, and
 * ascend. The caller releases the result's `numbers`.
 */
rf_outliers rf_outliers_find(const double *seconds, const int32_t *numbers, size_t count);

/* Whether they take `min_ratio` times as long as the rest, and more than sampling would explain. */
bool rf_outliers_stand_out(const rf_outliers *slow, double min_ratio, double sample_seconds);

#endif
