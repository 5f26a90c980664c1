/* A first estimate of how far the ranks' clocks are apart. Nothing here communicates. */
#ifndef RF_ANALYSIS_CLOCKS_ESTIMATE_H
#define RF_ANALYSIS_CLOCKS_ESTIMATE_H

#include "analysis/waits/clock_evidence.h"

/*
 * How many ticks each clock is ahead, modulo 2^64, which the caller frees. `clocks` maps each rank
 * to a number below `count`. The samples must be sorted by instance and then by rank.
 */
uint64_t *rf_estimate_leads(const rf_clock_evidence *evidence, const rf_map *clocks, size_t count);

#endif
