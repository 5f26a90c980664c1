/* Overhead on one rank is waiting on the others, which only a trace's corrected times can show. */
#ifndef RF_ANALYSIS_OVERHEAD_CORRECTED_WAITS_H
#define RF_ANALYSIS_OVERHEAD_CORRECTED_WAITS_H

#include "analysis/overhead/overhead.h"

/*
 * Both profiles are unified and of one trace: `profile` with its values corrected, and `retimed`
 * from the corrected times. The first takes the second's waits, its timeline, and its time in the
 * calls that wait.
 */
void rf_corrected_waits_adopt(rf_profile *profile, rf_profile *retimed);

/* Warns if the profile's waits cannot follow a correction, since it is without its trace. */
void rf_corrected_waits_warn_if_stale(rf_log *log, const rf_profile *profile,
                                      rf_correction_mode mode);

#endif
