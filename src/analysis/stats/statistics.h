/* Each region's and node's statistics over the locations, with exact quartiles. */
#ifndef RF_ANALYSIS_STATS_STATISTICS_H
#define RF_ANALYSIS_STATS_STATISTICS_H

#include "comm/comm.h"
#include "model/summary.h"

/*
 * Collective. Gathers the location table and computes the statistics of the regions and of the
 * tree, replacing any earlier ones. All processes get those of the regions. Each gets one range of
 * the tree's, which may be large.
 */
void rf_statistics_compute(const rf_comm *comm, rf_summary *summary);

/* Collective. Moves all ranges of the tree's statistics to the first process. */
void rf_statistics_gather_tree(const rf_comm *comm, rf_summary *summary);

#endif
