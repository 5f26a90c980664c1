/* Reads Caliper's profiles: those by rank, and aggregates, of which it keeps the mean rank. */
#ifndef RF_FORMATS_CALIPER_PROFILE_H
#define RF_FORMATS_CALIPER_PROFILE_H

#include "formats/format.h"

/* A format's read_profile(). */
bool rf_caliper_profile_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                             rf_error *error);

#endif
