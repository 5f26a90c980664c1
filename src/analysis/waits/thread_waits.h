/* What OpenMP threads lose: in barriers and at locks, to forks and joins, and to serial code. */
#ifndef RF_ANALYSIS_WAITS_THREAD_WAITS_H
#define RF_ANALYSIS_WAITS_THREAD_WAITS_H

#include "analysis/waits/node_ids.h"
#include "analysis/waits/tally.h"
#include "model/location.h"

/* The wait of an entry of threads that has a partner. It names none if only tasks were awaited. */
rf_call_wait rf_thread_waits_of(const rf_comm_entry *entry);

/*
 * By location: for a rank's main thread, the number of workers that are idle while it is outside
 * its teams; RF_NONE for those workers; otherwise 0. The caller frees them.
 */
uint32_t *rf_thread_waits_count_workers(const rf_trace *trace);

/* Collective. Adds fork, management and idle time to the waits of the own `locations`. */
void rf_thread_waits_add_overheads(rf_comm_log *comm_log, const rf_node_ids *nodes,
                                   rf_location *locations);

#endif
