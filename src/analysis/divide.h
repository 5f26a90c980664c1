/* Finds clusters by splitting one in two, again and again, along the axis that shows it best. */
#ifndef RF_ANALYSIS_DIVIDE_H
#define RF_ANALYSIS_DIVIDE_H

#include "analysis/axes.h"

enum { RF_MOST_AUTOMATIC_CLUSTERS = 32 };

/*
 * Collective. Gives every point a label on every process, and returns how many labels there are:
 * `wanted`, if that many points differ, or for 0 as many as the evidence supports.
 */
size_t rf_divide(const rf_axes *axes, size_t wanted, uint32_t *labels);

#endif
