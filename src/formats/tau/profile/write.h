/* Writes a directory of TAU's text profiles. Each process writes the files of its own locations. */
#ifndef RF_FORMATS_TAU_PROFILE_WRITE_H
#define RF_FORMATS_TAU_PROFILE_WRITE_H

#include "formats/format.h"

#define RF_TAU_METRIC_FOLDER "MULTI__"

/* Collective. Implements the format's write_profile(). */
bool rf_tau_profile_write(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error);

#endif
