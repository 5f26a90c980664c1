/* Groups the ranks, or a single rank's threads, by how they spend their time, and says what marks
 * each group. */
#ifndef RF_ANALYSIS_CLUSTER_CLUSTER_H
#define RF_ANALYSIS_CLUSTER_CLUSTER_H

#include "comm/context.h"
#include "model/summary.h"

/*
 * Collective. Sets the summary's clusters and the cluster of each location; the summary must have
 * its location table. If `wanted` is 0, clusters that the input gave are kept, or else their number
 * is found.
 */
void rf_cluster_locations(const rf_context *context, rf_summary *summary, size_t wanted);

#endif
