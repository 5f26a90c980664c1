/* Aligns the clocks of hosts by the collectives of process groups, whose calls end together. */
#ifndef RF_ANALYSIS_GPU_HOST_CLOCKS_H
#define RF_ANALYSIS_GPU_HOST_CLOCKS_H

#include "analysis/gpu/group_match.h"

/*
 * Collective. The ticks to add to each location's times, the least of them 0, which the caller
 * frees. NULL if the clocks agree, or if no constant for each host makes the collectives fit.
 */
uint64_t *rf_host_clocks_align(const rf_group_match *match);

#endif
