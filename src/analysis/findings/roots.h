/* Findings on the call paths where chains of waits begin, from a trace's delay costs. */
#ifndef RF_ANALYSIS_FINDINGS_ROOTS_H
#define RF_ANALYSIS_FINDINGS_ROOTS_H

#include "analysis/findings/finder.h"

/* On the first process. A root in a region that has a finding already is added to that. */
void rf_roots_examine(rf_finder *finder);

#endif
