/* Findings on time in MPI that no slow rank explains. */
#ifndef RF_ANALYSIS_FINDINGS_WAITING_H
#define RF_ANALYSIS_FINDINGS_WAITING_H

#include "analysis/findings/finder.h"

/* Adds its findings on the first process alone. It must come last, and take what is left. */
void rf_waiting_examine(rf_finder *finder);

#endif
