/* Groups the locations by how they spend their time, and says what marks each group. */
#ifndef RF_ANALYSIS_CLUSTER_H
#define RF_ANALYSIS_CLUSTER_H

#include "model/summary.h"
#include "parallel/context.h"

/*
 * Collective. The summary must have its census. With `wanted` 0, the number of clusters is found,
 * unless the input gave the clusters.
 */
void rf_cluster_locations(const rf_context *context, rf_summary *summary, size_t wanted);

#endif
