/* Adds the metrics that --derive defines, and the usual ones that --metric names. */
#ifndef RF_ANALYSIS_DERIVE_DERIVE_H
#define RF_ANALYSIS_DERIVE_DERIVE_H

#include "comm/context.h"
#include "model/profile.h"

#define RF_DERIVE_OPTION "derive"

/* Checks all that needs no run. `options` are a command's, and may be NULL here and below. */
bool rf_derive_check(const rf_metadata *options, rf_error *error);

/* Whether the options may ask for a metric that a summary has not stored. */
bool rf_derive_is_asked(const rf_metadata *options);

/*
 * Collective. Adds those metrics to a unified profile. It also computes again those that the
 * profile has already, since their operands may have been merged or corrected.
 */
bool rf_derive(const rf_context *context, const rf_metadata *options, rf_profile *profile,
               rf_error *error);

#endif
