/* Finds the ranks that ran another executable than the rest, as in an MPMD run. */
#ifndef RF_ANALYSIS_DIAGNOSE_PROGRAMS_H
#define RF_ANALYSIS_DIAGNOSE_PROGRAMS_H

#include "comm/context.h"
#include "model/profile.h"

/* The key of the run's metadata that names those executables and their ranks, if there are any. */
#define RF_OTHER_PROGRAMS_KEY "rankfold other executables"

/*
 * Collective; `profile` is unified. The executable with the most of the first metric is the run's
 * program. Sets `other_program` on the locations of all ranks that recorded another one.
 */
void rf_programs_mark_others(const rf_context *context, rf_profile *profile);

#endif
