/* Replaces the upper bounds of findings by the gains that a replay predicted. */
#ifndef RF_ANALYSIS_FINDINGS_PROMISES_H
#define RF_ANALYSIS_FINDINGS_PROMISES_H

#include "analysis/findings/finder.h"

/* Where balancing would not help, a draft says what would. If nothing would, it is dropped. */
void rf_promises_make(rf_finder *finder, const rf_gains *gains);

#endif
