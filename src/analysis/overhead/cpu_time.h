/* Lets TAU's CPU_TIME stand in for a wall clock that a run did not measure. */
#ifndef RF_ANALYSIS_OVERHEAD_CPU_TIME_H
#define RF_ANALYSIS_OVERHEAD_CPU_TIME_H

#include "model/profile.h"

/*
 * Gives a unified profile without time a copy of CPU_TIME, in seconds, as its time. The other
 * metrics move up by one. Returns whether it did, which is the same on all processes.
 */
bool rf_cpu_time_adopt(rf_profile *profile);

#endif
