/* From an open trace to its profile, with its waits found and its clocks corrected. */
#ifndef RF_PIPELINE_REPLAY_TRACE_H
#define RF_PIPELINE_REPLAY_TRACE_H

#include "base/ranges.h"
#include "model/profile.h"
#include "model/trace.h"
#include "parallel/context.h"

typedef enum {
    RF_CLOCKS_AUTO, /* shift, if the ranks plainly have no common clock */
    RF_CLOCKS_KEEP,
    RF_CLOCKS_REPAIR,
} rf_clock_mode;

/* All zeros is the default. */
typedef struct {
    bool
        skips_waits; /* and with them the critical path, the timeline and any check of the clocks */
    rf_clock_mode clocks;
} rf_wait_request;

/*
 * Collective. Adds the own locations to a profile that is not yet unified. The timeline and the
 * message sizes are those of `ranks`, unless that is NULL.
 */
bool rf_replay_trace(const rf_context *context, rf_trace *trace, rf_wait_request request,
                     const rf_ranges *ranks, rf_profile *profile, rf_error *error);

/* Collective. Wraps the trace if its times need correcting, which takes a reading or more to tell.
 */
bool rf_correct_clocks(const rf_context *context, rf_trace *trace, rf_clock_mode mode,
                       rf_error *error);

#endif
