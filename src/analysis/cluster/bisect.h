/* Finds clusters by splitting one in two, again and again, along the axis that shows it best. */
#ifndef RF_ANALYSIS_CLUSTER_BISECT_H
#define RF_ANALYSIS_CLUSTER_BISECT_H

#include "analysis/cluster/axes.h"

enum { RF_MAX_AUTOMATIC_CLUSTERS = 32 };

/*
 * Collective. Gives every process the label of every point, and returns the number of labels. That
 * is `wanted` if so many points differ. If `wanted` is 0, it is as many as the evidence supports.
 */
size_t rf_divide(const rf_axes *axes, size_t wanted, uint32_t *labels);

#endif
