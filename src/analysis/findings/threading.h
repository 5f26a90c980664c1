/* Findings on the time that threads lose to serial phases, locks and barriers. */
#ifndef RF_ANALYSIS_FINDINGS_THREADING_H
#define RF_ANALYSIS_FINDINGS_THREADING_H

#include "analysis/findings/finder.h"

void rf_threading_examine(rf_finder *finder);

#endif
