/* The names of events, as perf script, perf annotate and perf stat print them. */
#ifndef RF_FORMATS_COMMON_PERF_EVENT_H
#define RF_FORMATS_COMMON_PERF_EVENT_H

#include "base/buffer.h"

/* Drops the terms that only say how the event was sampled, as in page-faults/period=20/. */
rf_span rf_perf_event_name(rf_span event);

/*
 * Hybrid processors count an event once for each kind of core. This gives the name that the event
 * has elsewhere, such as cycles:u for cpu_atom/cycles/u, and keeps it in `storage`. Any other event
 * is returned as it is.
 */
rf_span rf_perf_event_on_any_core(rf_span event, rf_buffer *storage);

/* Whether the event is cpu-clock or task-clock, which count nanoseconds. */
bool rf_perf_event_is_clock(rf_span event);

#endif
