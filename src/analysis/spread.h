/* The statistics of one list of values. */
#ifndef RF_ANALYSIS_SPREAD_H
#define RF_ANALYSIS_SPREAD_H

#include "model/summary.h"

/*
 * `values` are in the order of their `locations`; NaN is skipped, and the rest is reordered.
 * `population` is the divisor of `mean_all`.
 */
rf_spread rf_spread_of(double *values, const uint32_t *locations, size_t count, size_t population);

#endif
