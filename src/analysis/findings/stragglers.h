/* Finds the ranks that others wait for in the collectives of NCCL and Gloo, and what holds them. */
#ifndef RF_ANALYSIS_FINDINGS_STRAGGLERS_H
#define RF_ANALYSIS_FINDINGS_STRAGGLERS_H

#include "analysis/findings/finder.h"

/* Collective. Only the first process gets a draft. */
void rf_stragglers_examine(rf_finder *finder);

#endif
