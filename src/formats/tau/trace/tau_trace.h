/* TAU's traces: tautrace.N.C.T.trc with events.N.edf, or merged as tau.trc with tau.edf. */
#ifndef RF_FORMATS_TAU_TRACE_H
#define RF_FORMATS_TAU_TRACE_H

#include "formats/format.h"

extern const rf_format rf_format_tau_trace;

#endif
