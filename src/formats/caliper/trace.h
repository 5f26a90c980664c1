/* Opens Caliper's traces, of which each process of a run writes one file. */
#ifndef RF_FORMATS_CALIPER_TRACE_H
#define RF_FORMATS_CALIPER_TRACE_H

#include "formats/format.h"

/* A format's open_trace(). */
bool rf_caliper_trace_open(const rf_context *context, rf_sources sources, rf_trace *trace,
                           rf_error *error);

#endif
