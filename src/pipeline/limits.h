/* Refuses a run that is past a limit of base/limits.h, before any work is spent on it. */
#ifndef RF_PIPELINE_LIMITS_H
#define RF_PIPELINE_LIMITS_H

#include "model/profile.h"
#include "model/trace.h"

/* Each looks at what this process holds. `path` names the run in messages. */
bool rf_profile_is_within_limits(const rf_profile *profile, const char *path, rf_error *error);
bool rf_trace_is_within_limits(const rf_trace *trace, const char *path, rf_error *error);

#endif
