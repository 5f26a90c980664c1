/* The records of a trace, whatever its format. They travel in batches, one location at a time. */
#ifndef RF_MODEL_EVENT_H
#define RF_MODEL_EVENT_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/*
 * The comment on each kind gives, in brackets, what `id` stands for, and then the member that holds
 * its data.
 */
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

    /*
     * [communicator] `message`, without bytes: a probe that found one. A matched probe has the
     * request of the post that follows it, since it takes the message as a receive would.
     */
    RF_EVENT_PROBE,

    RF_EVENT_COLLECTIVE_BEGIN,
    RF_EVENT_COLLECTIVE_END, /* [communicator] `collective` */

    /* A non-blocking collective. */
    RF_EVENT_COLLECTIVE_POST,     /* `message.request` */
    RF_EVENT_COLLECTIVE_COMPLETE, /* [communicator] `operation`, whose `rank` is a world rank */

    /* [window] `operation`, whose `rank` is a place among the members of its communicator. */
    RF_EVENT_WINDOW_CREATE,
    RF_EVENT_WINDOW_DESTROY,
    RF_EVENT_RMA_COLLECTIVE_BEGIN, /* has no window */
    RF_EVENT_RMA_COLLECTIVE_END,
    RF_EVENT_RMA_GROUP_SYNC, /* MPI_Win_post, _start, _complete or _wait */
    RF_EVENT_RMA_LOCK_REQUEST,
    RF_EVENT_RMA_LOCK_ACQUIRE,
    RF_EVENT_RMA_LOCK_TRY,
    RF_EVENT_RMA_LOCK_RELEASE,
    RF_EVENT_RMA_SYNC,
    RF_EVENT_RMA_WAIT_CHANGE,
    RF_EVENT_RMA_PUT,
    RF_EVENT_RMA_GET,
    RF_EVENT_RMA_ATOMIC,
    RF_EVENT_RMA_COMPLETE_BLOCKING,
    RF_EVENT_RMA_COMPLETE_NONBLOCKING,
    RF_EVENT_RMA_TEST,
    RF_EVENT_RMA_COMPLETE_REMOTE,

    /* Only the thread that forks records these two, but each member its begin and end. */
    RF_EVENT_FORK,       /* `thread` */
    RF_EVENT_JOIN,       /* `thread` */
    RF_EVENT_TEAM_BEGIN, /* [communicator] */
    RF_EVENT_TEAM_END,   /* [communicator] */

    RF_EVENT_LOCK_ACQUIRE, /* [lock, numbered within its rank] `thread` */
    RF_EVENT_LOCK_RELEASE, /* [lock] `thread` */

    /* [the team's communicator] `task`. Each task has a call stack of its own. */
    RF_EVENT_TASK_CREATE,
    RF_EVENT_TASK_SWITCH,
    RF_EVENT_TASK_COMPLETE,

    /* Each of these four follows the enter of the call that it describes. */
    RF_EVENT_GPU_LAUNCH, /* `work.correlation`: a call of the host, which may launch work */
    RF_EVENT_GPU_START,  /* [rf_gpu_work_kind] `work`: a call on a stream */

    /* [communicator] `collective`: the call is one of a process group, as NCCL and Gloo have. */
    RF_EVENT_GROUP_COLLECTIVE,
    RF_EVENT_STEP, /* `step`: the call is one iteration of the program */

    RF_EVENT_COUNTER,    /* [counter] `reading`: a running total, before its enter or leave */
    RF_EVENT_USER_EVENT, /* [counter] `reading` */

    RF_EVENT_MARKER, /* [rf_marker] A record of which only the time is kept. */
} rf_event_kind;

enum { RF_EVENT_KIND_COUNT = RF_EVENT_MARKER + 1 };

/* The traits describe a kind. Ask for them, and never rely on the order of the kinds. */
typedef enum {
    RF_TRAIT_COMMUNICATION = 1 << 0, /* with other ranks */
    RF_TRAIT_MESSAGE_END = 1 << 1,   /* a send or a receive, whoever recorded it */
    RF_TRAIT_SENDS = 1 << 2,
    RF_TRAIT_REMOTE = 1 << 3,         /* recorded by its peer */
    RF_TRAIT_STARTS_REQUEST = 1 << 4, /* unless that is RF_NO_REQUEST */
    RF_TRAIT_FOLLOWS_REQUEST = 1 << 5,
    RF_TRAIT_ONE_SIDED = 1 << 6,
    RF_TRAIT_THREADS = 1 << 7,
    RF_TRAIT_READING = 1 << 8,
    RF_TRAIT_MARKER = 1 << 9, /* holds no measurement, so a conversion may drop it */

    /* These open and close something that nests like a call. */
    RF_TRAIT_OPENS = 1 << 10,
    RF_TRAIT_CLOSES = 1 << 11,

    RF_TRAIT_BEGINS_COLLECTIVE = 1 << 12,
    RF_TRAIT_ENDS_COLLECTIVE = 1 << 13,

    RF_TRAIT_DESCRIBES_CALL = 1 << 14, /* it follows that call's enter, and goes where that goes */
} rf_event_trait;

typedef struct {
    const char *name;
    unsigned traits;
} rf_event_traits;

extern const rf_event_traits rf_event_kinds[RF_EVENT_KIND_COUNT];

/* Whether the kind has any of the `traits`. */
static inline bool rf_event_is(rf_event_kind kind, unsigned traits)
{
    return rf_event_kinds[kind].traits & traits;
}

/* Hot loops ask this of every event, so it spares them the table. */
static inline bool rf_event_is_enter_or_leave(rf_event_kind kind)
{
    return kind == RF_EVENT_ENTER || kind == RF_EVENT_LEAVE;
}

typedef enum {
    RF_MARKER_PROGRAM_BEGIN,
    RF_MARKER_PROGRAM_END,
    RF_MARKER_WALL_CLOCK,
    RF_MARKER_METADATA,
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

/* Sizes of 16 TiB or more count as unknown, which keeps an event at its size. */
#define RF_UNKNOWN_BYTES ((UINT64_C(1) << 44) - 1)

/* A one-sided operation or a non-blocking collective. What its kind lacks is 0. */
typedef struct __attribute__((packed)) {
    int32_t rank; /* the target or the root; -1 if there is none, or all are meant */

    /* As OTF2 numbers them: a collective's or an atomic's operation, or a lock's or sync's type. */
    uint8_t type;
    uint64_t bytes_sent : 44;
    uint64_t bytes_received : 44;
    union {
        uint64_t request; /* shared by a transfer and its completions */
        uint64_t lock;
        struct {
            uint32_t sync_level; /* numbered as OTF2_RmaSyncLevel */
            uint32_t group;      /* of a group sync: among the trace's, or RF_NONE */
        };
    };
} rf_operation;

typedef struct {
    uint8_t paradigm; /* numbered as OTF2_Paradigm */
    uint32_t count;   /* the threads that a fork asked for, or a lock's order of acquisition */
} rf_thread_event;

typedef struct {
    uint32_t creator;    /* a place among the team's members */
    uint32_t generation; /* 0 for the implicit task, which a thread runs from its team's begin */
} rf_task_id;

/* The operation of a process group's collective that the input does not name. */
enum { RF_UNKNOWN_OPERATION = UINT8_MAX };

typedef enum { RF_GPU_KERNEL, RF_GPU_MEMORY_COPY, RF_GPU_MEMORY_SET } rf_gpu_work_kind;

#define RF_NO_CORRELATION UINT64_MAX

typedef struct {
    uint64_t correlation; /* joins a launch to its work within a rank, or is RF_NO_CORRELATION */

    /* Calls on a stream cannot overlap. As recorded, this one began `delay` ticks earlier. */
    uint64_t delay;
    uint64_t duration; /* as recorded */
} rf_gpu_work;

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
        rf_operation operation;
        rf_thread_event thread;
        rf_task_id task;
        rf_gpu_work work;
        uint64_t step;
        rf_reading reading;
    };
} rf_event;

_Static_assert(sizeof(rf_event) == 40, "batches must stay small");

/* Returns the request of an event that starts or follows one. */
static inline uint64_t rf_event_request(const rf_event *event)
{
    return event->kind == RF_EVENT_COLLECTIVE_COMPLETE ? event->operation.request
                                                       : event->message.request;
}

static inline uint64_t rf_operation_bytes(uint64_t field)
{
    return field == RF_UNKNOWN_BYTES ? UINT64_MAX : field;
}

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
