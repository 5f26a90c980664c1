/* The statistics of one list of values. */
#ifndef RF_ANALYSIS_STATS_DISTRIBUTION_H
#define RF_ANALYSIS_STATS_DISTRIBUTION_H

#include "model/summary.h"

/*
 * Describes `values`, which are in the order of their `locations`. It skips NaN and reorders the
 * rest. `population` is the divisor of `mean_all`.
 */
rf_distribution rf_distribution_of(double *values, const uint32_t *locations, size_t count,
                                   size_t population);

#endif
