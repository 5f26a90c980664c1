/* The records of a trace, whatever its format. They travel in batches, one location at a time. */
#ifndef RF_MODEL_EVENT_H
#define RF_MODEL_EVENT_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* In brackets: what `id` is. */
typedef enum {
    RF_EVENT_ENTER, /* [region] */
    RF_EVENT_LEAVE, /* [region] Stacks need not be balanced. */

    RF_EVENT_SEND,    /* [communicator] `message` */
    RF_EVENT_RECEIVE, /* [communicator] `message`, at its completion */

    /* [the rank that sent or received] `message`: a one-sided call, recorded by its peer. */
    RF_EVENT_REMOTE_SEND,
    RF_EVENT_REMOTE_RECEIVE,

    /* These have only `message.request`. */
    RF_EVENT_SEND_COMPLETE,
    RF_EVENT_RECEIVE_POST,
    RF_EVENT_REQUEST_TEST,
    RF_EVENT_REQUEST_CANCEL,

    RF_EVENT_COLLECTIVE_BEGIN,
    RF_EVENT_COLLECTIVE_END, /* [communicator] `collective` */

    RF_EVENT_COUNTER,    /* [counter] `reading`: a running total, before its enter or leave */
    RF_EVENT_USER_EVENT, /* [counter] `reading` */

    RF_EVENT_MARKER, /* [rf_marker] A record of which only the time is kept. */
} rf_event_kind;

enum { RF_EVENT_KIND_COUNT = RF_EVENT_MARKER + 1 };

static inline bool rf_is_communication(rf_event_kind kind)
{
    return kind >= RF_EVENT_SEND && kind <= RF_EVENT_COLLECTIVE_END;
}

typedef enum {
    RF_MARKER_PROGRAM_BEGIN,
    RF_MARKER_PROGRAM_END,
    RF_MARKER_WALL_CLOCK,
    RF_MARKER_METADATA,
    RF_MARKER_THREAD_FORK,
    RF_MARKER_THREAD_JOIN,
    RF_MARKER_TEAM_BEGIN,
    RF_MARKER_TEAM_END,
    RF_MARKER_MEASUREMENT_ON,
    RF_MARKER_MEASUREMENT_OFF,
    RF_MARKER_BUFFER_FLUSH,
    RF_MARKER_OTHER,
} rf_marker;

enum { RF_MARKER_COUNT = RF_MARKER_OTHER + 1 };

/* The request of a blocking call, and of any call in a format that records none. */
#define RF_NO_REQUEST UINT64_MAX

typedef struct {
    int32_t peer; /* a world rank, or -1 if unknown */
    uint32_t tag;
    uint64_t bytes;
    uint64_t request;
} rf_message;

typedef struct {
    int32_t root;       /* a world rank, or -1 if there is none */
    uint32_t operation; /* numbered as OTF2_CollectiveOp */
    uint64_t bytes_sent;
    uint64_t bytes_received;
} rf_collective;

typedef struct {
    double value;
    int64_t integer; /* the same without rounding, if `is_integer` */
    bool is_integer;
} rf_reading;

typedef struct {
    uint64_t time; /* in ticks; the order of the events holds even where this steps back */
    rf_event_kind kind;
    uint32_t id;
    union {
        rf_message message;
        rf_collective collective;
        rf_reading reading;
    };
} rf_event;

/* Small enough for a batch to stay in the first-level cache. */
enum { RF_BATCH_EVENTS = 512 };

/* Where a reader delivers its batches. */
typedef struct {
    bool (*take)(void *state, const rf_event *events, size_t count, rf_error *error);
    void *state;
} rf_event_sink;

const char *rf_event_kind_name(rf_event_kind kind);
const char *rf_marker_name(rf_marker marker);

#endif
