/* Says which times are only roughly known after overhead correction. */
#ifndef RF_MODEL_UNCERTAINTY_H
#define RF_MODEL_UNCERTAINTY_H

#include "model/summary.h"

/*
 * For each region, whether its corrected exclusive time is uncertain: correction took more than it
 * left, or the region was throttled, or it calls one that was. The caller frees the marks.
 */
bool *rf_uncertainty_marks(const rf_summary *summary);

#endif
