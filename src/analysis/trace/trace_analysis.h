/*
 * The stages that turn an open trace into a profile with its waits. pipeline/summarize.c calls
 * them in order. Every function here is collective, and fails on all processes or on none.
 */
#ifndef RF_ANALYSIS_TRACE_TRACE_ANALYSIS_H
#define RF_ANALYSIS_TRACE_TRACE_ANALYSIS_H

#include "analysis/predict/predictor.h"
#include "base/ranges.h"
#include "comm/context.h"
#include "model/profile.h"
#include "model/trace.h"

typedef enum {
    RF_CLOCKS_AUTO, /* shift, if the ranks plainly have no common clock */
    RF_CLOCKS_KEEP,
    RF_CLOCKS_REPAIR,
} rf_clock_mode;

/* All zeros is the default. */
typedef struct {
    /* This also skips the critical path, the timeline and any check of the clocks. */
    bool skips_waits;
    rf_clock_mode clocks;
    const rf_metadata *options; /* which may name steps and collective kernels; may be NULL */
} rf_wait_request;

typedef struct rf_trace_analysis rf_trace_analysis;

/*
 * Begins an analysis that adds this process's locations to `profile`, which is not yet unified.
 * The timeline and the message sizes cover only `ranks`, unless that is NULL.
 */
rf_trace_analysis *rf_trace_analysis_create(const rf_context *context, rf_trace *trace,
                                            rf_wait_request request, const rf_ranges *ranks,
                                            rf_profile *profile);

/* Streams the events of this process's locations into call trees, and logs their communication. */
bool rf_trace_analysis_replay(rf_trace_analysis *self, rf_error *error);

/* Pairs sends with receives and the members of collectives, and counts violated clock conditions.
 */
bool rf_trace_analysis_match(rf_trace_analysis *self, rf_error *error);

/*
 * Shifts or repairs the trace's times, if the matches call for it and the request allows it. It
 * then drops what was replayed and sets `has_changed`, and the caller must replay and match again.
 */
bool rf_trace_analysis_correct_clocks(rf_trace_analysis *self, bool *has_changed, rf_error *error);

/* Repeats the three stages above until the clocks need no further correction. */
bool rf_trace_analysis_settle_clocks(rf_trace_analysis *self, rf_error *error);

/* Adds the wait states, the critical path and the timeline to the profile. */
bool rf_trace_analysis_find_waits(rf_trace_analysis *self, rf_error *error);

/* After the waits are found: what predictions need of them. NULL on failure. */
rf_predictor *rf_trace_analysis_make_predictor(rf_trace_analysis *self, rf_error *error);

/* Gives the warnings if all stages were `ok`, completes the profile and frees `self`. */
void rf_trace_analysis_finish(rf_trace_analysis *self, bool ok);

/*
 * Runs only the stages that correct the clocks, for commands that write events. If the times need
 * correcting, `trace` delivers the corrected ones from then on.
 */
bool rf_trace_analysis_retime(const rf_context *context, rf_trace *trace, rf_clock_mode mode,
                              rf_error *error);

#endif
