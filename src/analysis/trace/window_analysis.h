/* The analysis of a trace between two times. */
#ifndef RF_ANALYSIS_TRACE_WINDOW_ANALYSIS_H
#define RF_ANALYSIS_TRACE_WINDOW_ANALYSIS_H

#include "analysis/select/selection.h"
#include "analysis/trace/trace_analysis.h"

/*
 * Collective. Aligns the clocks on the whole trace, and then adds to `profile` what lies in the
 * window: values, and the parts of the waits. `ranks` is as for rf_trace_analysis_create().
 */
bool rf_window_analysis_run(const rf_context *context, rf_trace *trace, rf_window window,
                            rf_wait_request request, const rf_ranges *ranks, rf_profile *profile,
                            rf_error *error);

#endif
