/* From discovered files to one of the two models. */
#ifndef RF_PIPELINE_LOAD_H
#define RF_PIPELINE_LOAD_H

#include "pipeline/discover.h"
#include "pipeline/replay_trace.h"

/* As rf_replay_trace() takes them. */
typedef struct {
    rf_wait_request waits;
    const rf_ranges *ranks;
} rf_load_request;

/*
 * Collective. Reads every file, replaying traces, into the unified profile of an empty summary,
 * which the caller releases even on failure.
 */
bool rf_load_run(const rf_context *context, const rf_discovery *discovery, rf_load_request request,
                 rf_summary *summary, rf_error *error);

/* Collective. The same, without looking for waits. */
bool rf_load_profile(const rf_context *context, const rf_discovery *discovery, rf_summary *summary,
                     rf_error *error);

/* Whether the files are all of one trace format. */
bool rf_discovery_is_trace(const rf_discovery *discovery);

/* Collective. The caller releases the trace even on failure. */
bool rf_load_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                   rf_error *error);

/* Collective. Call once the events are read: reviews the damage that was found on the way. */
bool rf_review_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                     bool *complete, rf_error *error);

#endif
