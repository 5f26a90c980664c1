/* Writes any trace as TAU would have: tautrace.N.C.T.trc for each thread, events.N.edf a rank. */
#ifndef RF_FORMATS_TAU_TRACE_WRITE_H
#define RF_FORMATS_TAU_TRACE_WRITE_H

#include "formats/format.h"

/* Collective. Implements the format's write_trace(); see rf_format. */
bool rf_tau_write_trace(const rf_context *context, rf_trace *trace, const char *directory,
                        rf_event_counts *event_counts, rf_error *error);

#endif
