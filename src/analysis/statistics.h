/* Each region's and node's statistics over the locations, with exact quartiles. */
#ifndef RF_ANALYSIS_STATISTICS_H
#define RF_ANALYSIS_STATISTICS_H

#include "model/summary.h"
#include "parallel/comm.h"

/*
 * Collective. Takes the census and fills both sets of statistics, replacing any there are. Of the
 * tree's, which may be large, each process gets one stretch.
 */
void rf_compute_statistics(const rf_comm *comm, rf_summary *summary);

/* Collective. Moves all stretches of the tree's statistics to the first process. */
void rf_gather_tree_statistics(const rf_comm *comm, rf_summary *summary);

#endif
