/* A merge reads its inputs at any offset, so corrected times go into copies of them first. */
#ifndef RF_PIPELINE_MERGE_CLOCKS_H
#define RF_PIPELINE_MERGE_CLOCKS_H

#include "pipeline/replay_trace.h"
#include "pipeline/target.h"

/*
 * Collective. If the times need correcting, begins `copies` beside `output` and fills it as
 * rf_merge_plan_make() expects. The caller drops the copies in any case.
 */
bool rf_retime_tau_files(const rf_context *context, const rf_discovery *discovery,
                         rf_clock_mode mode, const char *output, rf_target *copies,
                         rf_error *error);

/* Collective. */
void rf_drop_tau_copies(const rf_comm *comm, rf_target *copies);

#endif
