/* Finds out whether the ranks' clocks are simply set differently. */
#ifndef RF_ANALYSIS_CLOCKS_OFFSETS_H
#define RF_ANALYSIS_CLOCKS_OFFSETS_H

#include "analysis/waits/clock_evidence.h"
#include "comm/comm.h"
#include "model/trace.h"

/*
 * Collective. Returns the ticks to add to each location's times, of which the least is 0; the
 * caller frees them. It returns NULL unless one constant for each rank removes nine tenths of the
 * worst violation and the evidence determines those constants, by bounds from both sides or by a
 * pair of ranks with repeated violations.
 */
uint64_t *rf_offsets_find(const rf_comm *comm, const rf_trace *trace,
                          const rf_clock_evidence *evidence);

#endif
