/* Gathers the members of each OpenMP team at its begin, its barriers and its end, and pairs locks.
 */
#ifndef RF_ANALYSIS_WAITS_THREAD_MATCH_H
#define RF_ANALYSIS_WAITS_THREAD_MATCH_H

#include "analysis/waits/comm_log.h"

/*
 * Collective. Gives the entries of threads their partners. `shared_nodes` has each node's id in
 * the tree that all processes share.
 */
bool rf_thread_match(rf_comm_log *comm_log, const uint32_t *shared_nodes, rf_error *error);

#endif
