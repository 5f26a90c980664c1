/* Refuses a run that is past a limit of base/limits.h, before any work is spent on it. */
#ifndef RF_INPUT_LIMITS_H
#define RF_INPUT_LIMITS_H

#include "model/profile.h"
#include "model/trace.h"

/* Each looks at what this process holds. `path` names the run in messages. */
bool rf_limits_check_profile(const rf_profile *profile, const char *path, rf_error *error);
bool rf_limits_check_trace(const rf_trace *trace, const char *path, rf_error *error);

#endif
