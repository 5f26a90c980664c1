/* From discovered files to one of the two models. */
#ifndef RF_INPUT_LOAD_H
#define RF_INPUT_LOAD_H

#include "input/discover.h"

/* A collective function that adds this process's locations of an open trace to a profile. */
typedef struct {
    bool (*consume)(void *state, rf_trace *trace, rf_profile *profile, rf_error *error);
    void *state;
} rf_trace_consumer;

/*
 * Collective. Each process reads its part of the files into an empty profile, which is not yet
 * unified; traces go through `consumer`. The caller releases the profile even on failure.
 */
bool rf_load_profile(const rf_context *context, const rf_discovery *discovery,
                     rf_trace_consumer consumer, rf_profile *profile, rf_error *error);

/*
 * Collective. Call this once the profile is unified. It warns of damaged files and sets `complete`
 * if there are none. It fails if nothing was read, or if the request allows no damage.
 */
bool rf_load_review_profile(const rf_context *context, const rf_discovery *discovery,
                            rf_profile *profile, bool *complete, rf_error *error);

/* Whether the files are all of one trace format. */
bool rf_discovery_is_trace(const rf_discovery *discovery);

/*
 * Collective. Opens the discovered files as a trace, and fails if they are not one. The caller
 * releases the trace even on failure.
 */
bool rf_load_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                   rf_error *error);

/* Collective. Call once the events are read: reviews the damage that was found on the way. */
bool rf_load_review_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                          bool *complete, rf_error *error);

#endif
