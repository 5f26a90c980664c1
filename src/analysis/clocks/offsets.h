/* Finds out whether the ranks' clocks are simply set differently. */
#ifndef RF_ANALYSIS_CLOCKS_OFFSETS_H
#define RF_ANALYSIS_CLOCKS_OFFSETS_H

#include "analysis/waits/clock_evidence.h"
#include "model/trace.h"
#include "parallel/comm.h"

/*
 * Collective. The ticks to add to each location's times, the least of them 0, which the caller
 * frees. NULL unless some pair of ranks keeps violating the clock condition grossly, and a constant
 * for each rank mends nine tenths of the worst violation.
 */
uint64_t *rf_find_clock_shifts(const rf_comm *comm, const rf_trace *trace,
                               const rf_clock_evidence *evidence);

#endif
