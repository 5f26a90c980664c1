/* Warns where calls that do not nest make a noticeable part of the time uncertain. */
#ifndef RF_ANALYSIS_REPLAY_REPAIR_WARNINGS_H
#define RF_ANALYSIS_REPLAY_REPAIR_WARNINGS_H

#include "comm/context.h"
#include "model/repairs.h"
#include "model/trace.h"

/*
 * Collective. Adds up the tallies, where `own` covers this process's locations, and warns once for
 * each kind of repair that affects enough time.
 */
void rf_repair_warnings_give(const rf_context *context, const rf_trace *trace,
                             const rf_repair_tally own[RF_REPAIR_COUNT]);

#endif
