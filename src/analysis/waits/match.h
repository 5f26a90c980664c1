/* Pairs sends with receives, and gathers the members of each collective. */
#ifndef RF_ANALYSIS_WAITS_MATCH_H
#define RF_ANALYSIS_WAITS_MATCH_H

#include "analysis/waits/clock_evidence.h"
#include "analysis/waits/comm_log.h"
#include "model/trace_stats.h"

/*
 * Collective. Gives each entry that may have waited its partner. `shared_nodes` has each node's id
 * in the tree that all processes share. `counts` becomes that of the whole run.
 */
bool rf_match(rf_comm_log *comm_log, const uint32_t *shared_nodes, rf_match_counts *counts,
              rf_clock_evidence *evidence, rf_error *error);

#endif
