/* Each region's and node's statistics over the locations, with exact quartiles. */
#ifndef RF_ANALYSIS_STATISTICS_H
#define RF_ANALYSIS_STATISTICS_H

#include "model/summary.h"
#include "parallel/comm.h"

/* Collective. Takes the census and fills both sets of statistics, replacing any there are. */
void rf_compute_statistics(const rf_comm *comm, rf_summary *summary);

#endif
