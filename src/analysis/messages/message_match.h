/*
 * Tells each end of a message about its other end, for commands that need no wait states. It uses
 * the matcher of the wait analysis: the k-th send of a channel is paired with the k-th receive that
 * was posted.
 */
#ifndef RF_ANALYSIS_MESSAGES_MESSAGE_MATCH_H
#define RF_ANALYSIS_MESSAGES_MESSAGE_MATCH_H

#include "comm/comm.h"
#include "model/trace.h"

typedef struct {
    uint64_t id; /* the same at both ends and at any process count; not 0, and below 2^63 */
    bool has_other_end;
    uint64_t time; /* of this end; a post has the match of the receive that completes it */
    uint64_t other_time;
    bool is_complete; /* false for a post that no receive completes */
} rf_message_match;

typedef struct rf_message_matches rf_message_matches;

/*
 * Collective. Reads this process's locations once and matches their messages. It returns NULL on
 * failure. `trace` must outlive the result.
 */
rf_message_matches *rf_message_matches_create(const rf_comm *comm, rf_trace *trace,
                                              rf_error *error);
void rf_message_matches_destroy(rf_message_matches *matches);

static inline bool rf_message_matches_cover(rf_event_kind kind)
{
    return rf_event_is(kind, RF_TRAIT_MESSAGE_END) || kind == RF_EVENT_RECEIVE_POST;
}

/* Starts at the first event of an own location. */
void rf_message_matches_begin(rf_message_matches *matches, size_t location);

/*
 * Returns the match of the location's next event for which rf_message_matches_cover() is true. The
 * caller must ask for each such event, in order.
 */
rf_message_match rf_message_matches_next(rf_message_matches *matches);

/* Fails if a scratch file has failed. The matches since the last check must then be discarded. */
bool rf_message_matches_check(const rf_message_matches *matches, rf_error *error);

#endif
