/* Finds GPUs that do not compute: they wait for their hosts, or only communicate. */
#ifndef RF_ANALYSIS_FINDINGS_IDLE_GPUS_H
#define RF_ANALYSIS_FINDINGS_IDLE_GPUS_H

#include "analysis/findings/finder.h"

/* For the first process. */
void rf_idle_gpus_examine(rf_finder *finder);

#endif
