/* A merge reads its inputs at any offset, so corrected times go into copies of them first. */
#ifndef RF_PIPELINE_MERGE_CLOCKS_H
#define RF_PIPELINE_MERGE_CLOCKS_H

#include "analysis/trace/trace_analysis.h"
#include "output/target.h"

/*
 * Collective. If the times need correcting, begins `copies` beside `output` and fills it as
 * rf_tau_merge_plan_make() expects. The caller drops the copies in any case.
 */
bool rf_merge_clocks_retime(const rf_context *context, const rf_discovery *discovery,
                            rf_clock_mode mode, const char *output, rf_target *copies,
                            rf_error *error);

/* Collective. Removes the copies. */
void rf_merge_clocks_drop_copies(const rf_comm *comm, rf_target *copies);

#endif
