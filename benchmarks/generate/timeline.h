/* One run of the program as events. All ranks make the same calls, each at its own pace, and
 * trade messages with their neighbours on a ring. A receive waits for its send. */
#ifndef GENERATE_TIMELINE_H
#define GENERATE_TIMELINE_H

#include "program.h"

enum event_kind { EVENT_ENTER, EVENT_LEAVE, EVENT_SEND, EVENT_RECEIVE };

struct event {
    enum event_kind kind;
    uint64_t time_ns; /* since START_SECONDS */
    uint32_t region;  /* for a message, the MPI call around it */
    uint32_t peer;    /* this and the rest: messages only */
    uint32_t tag;
    uint32_t bytes;
};

struct timeline;
typedef void (*event_sink)(void *context, const struct event *event);

/* Plans about `events_per_rank` events: a few more where calls have to be finished, and too few
 * to reach every path if the number is small. Borrows the program. */
struct timeline *timeline_create(const struct program *program, uint64_t events_per_rank);
void timeline_destroy(struct timeline *timeline);

/* Gives one rank's events to the sink, in order. Ranks can be played in any order. */
void timeline_play(const struct timeline *timeline, uint32_t rank, event_sink sink, void *context);

#endif
