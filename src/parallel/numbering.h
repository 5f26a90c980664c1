/*
 * Pairs the two ends of each message without bringing them together. Messages with the same
 * sender, receiver, communicator and tag form a channel, and arrive in the order they were sent,
 * so both ends can count their way to the same number.
 */
#ifndef RF_PARALLEL_NUMBERING_H
#define RF_PARALLEL_NUMBERING_H

#include "model/trace.h"
#include "parallel/share.h"

/* One end of a channel, as a 64-bit hash. */
typedef uint64_t rf_channel_end;

static inline bool rf_is_message(const rf_event *event)
{
    return event->kind == RF_EVENT_SEND || event->kind == RF_EVENT_RECEIVE;
}

/* Of a send or receive that `rank` recorded. */
rf_channel_end rf_channel_end_of(int32_t rank, const rf_event *event);

static inline rf_channel_end rf_other_end(rf_channel_end end)
{
    return end ^ 1;
}

/* The same at both ends of a message, and never 0. */
uint64_t rf_message_id(rf_channel_end end, uint64_t number);

typedef struct rf_numbering rf_numbering;

/*
 * Collective; NULL on failure. Reads the ranks that have several threads, because those may share
 * a channel, and then take its numbers in the order of time.
 */
rf_numbering *rf_numbering_create(const rf_comm *comm, rf_trace *trace, rf_error *error);
void rf_numbering_destroy(rf_numbering *numbering);

/* Starts at the first message of an own location. */
void rf_numbering_begin(rf_numbering *numbering, size_t location);

/* The number, from 0, of the location's next send or receive, whose end of a channel is `end`. */
uint64_t rf_numbering_next(rf_numbering *numbering, rf_channel_end end);

/* The processes that own the locations of `rank`; none if it has no location. */
rf_share rf_numbering_owners(const rf_numbering *numbering, int32_t rank);

#endif
