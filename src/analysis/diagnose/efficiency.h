/* POP's efficiencies, which need no more than a flat profile. */
#ifndef RF_ANALYSIS_DIAGNOSE_EFFICIENCY_H
#define RF_ANALYSIS_DIAGNOSE_EFFICIENCY_H

#include "analysis/activity/threads.h"

rf_efficiency rf_efficiency_of(const rf_threads *threads);

#endif
