/* Looks for uneven work, in single regions and over all of them. */
#ifndef RF_ANALYSIS_FINDINGS_IMBALANCE_H
#define RF_ANALYSIS_FINDINGS_IMBALANCE_H

#include "analysis/findings/finder.h"

/* Collective. It must come first, since the other kinds leave out what it explains. */
void rf_imbalance_examine(rf_finder *finder);

#endif
