/*
 * What the analysis of waits keeps of a trace: an entry for each step of communication, and a
 * time log of how the time between two entries was spent. Both may outgrow memory.
 */
#ifndef RF_ANALYSIS_WAITS_COMM_LOG_H
#define RF_ANALYSIS_WAITS_COMM_LOG_H

#include "comm/comm.h"
#include "io/paged.h"
#include "model/trace.h"

typedef enum {
    RF_ENTRY_VOID, /* cancelled, or never completed */
    RF_ENTRY_SEND,
    RF_ENTRY_SEND_COMPLETE,
    RF_ENTRY_POST,
    RF_ENTRY_RECEIVE,
    RF_ENTRY_COLLECTIVE_BEGIN, /* keeps the envelope of its end */
    RF_ENTRY_COLLECTIVE,
    RF_ENTRY_REMOTE_SEND, /* these two only with `pairs_all_ends` */
    RF_ENTRY_REMOTE_RECEIVE,
    RF_ENTRY_PROBE,           /* `link` is the receive of its message, whose partner it shares */
    RF_ENTRY_COLLECTIVE_POST, /* of a non-blocking one; `link` is its completion, or RF_NONE */
    RF_ENTRY_COLLECTIVE_COMPLETE,
    RF_ENTRY_UNRECORDED, /* a call that may block, and has no other entry */

    /* One for each peer of a one-sided call. The envelope's communicator is the window. */
    RF_ENTRY_WIN_POST,
    RF_ENTRY_WIN_START,
    RF_ENTRY_WIN_COMPLETE, /* `link` is the first entry of the start, or RF_NONE */
    RF_ENTRY_WIN_WAIT,
    RF_ENTRY_WIN_DATA,     /* follows each wait; `partner_enter` ends the origin's last transfer */
    RF_ENTRY_WIN_TRANSFER, /* `link` is the lock, or the first entry of the start */
    RF_ENTRY_WIN_LOCK,     /* the tag is 1 if it is exclusive */
    RF_ENTRY_WIN_UNLOCK,   /* `link` is the lock */

    /* Those of OpenMP come last. Each is a call of its own, which ends at its `time`. */
    RF_ENTRY_FORK,
    RF_ENTRY_JOIN,

    /* On each member; `link` is the team. */
    RF_ENTRY_TEAM_BEGIN,       /* the parallel region's enter; its partner is the fork */
    RF_ENTRY_TEAM_END,         /* its leave; its partner is the join */
    RF_ENTRY_EXPLICIT_BARRIER, /* `enter` is after its last task; its partner arrived last */
    RF_ENTRY_IMPLICIT_BARRIER,

    /* `link` is the lock, and the tag its order of acquisition. */
    RF_ENTRY_CRITICAL, /* these two acquire it; their partner is the release before */
    RF_ENTRY_LOCK_ACQUIRE,
    RF_ENTRY_LOCK_RELEASE,
} rf_comm_entry_kind;

static inline bool rf_comm_log_is_of_threads(rf_comm_entry_kind kind)
{
    return kind >= RF_ENTRY_FORK;
}

static inline bool rf_comm_log_is_team_barrier(rf_comm_entry_kind kind)
{
    return kind == RF_ENTRY_EXPLICIT_BARRIER || kind == RF_ENTRY_IMPLICIT_BARRIER;
}

enum { RF_PARADIGM_OPENMP = 3 }; /* as OTF2 numbers it */

static inline bool rf_comm_log_is_openmp_team(const rf_trace *trace, uint32_t id)
{
    return id < trace->communicator_count && trace->communicators[id].threads &&
           trace->communicators[id].paradigm == RF_PARADIGM_OPENMP;
}

/* Who waits for whom in a collective. */
typedef enum {
    RF_PATTERN_NONE,
    RF_PATTERN_BARRIER,
    RF_PATTERN_NXN,
    RF_PATTERN_ONE_TO_ALL,
    RF_PATTERN_ALL_TO_ONE,
    RF_PATTERN_SCAN,
    RF_PATTERN_FINALIZE,
    RF_PATTERN_ALLTOALLV,

    /* The envelope's communicator is a window. */
    RF_PATTERN_WINDOW_CREATE,
    RF_PATTERN_FENCE,
    RF_PATTERN_WINDOW_FREE,

    /* These are no collectives: they tell for which epoch a one-sided call has its partner. */
    RF_PATTERN_ACCESS,
    RF_PATTERN_LOCK,
} rf_pattern;

static inline bool rf_comm_log_is_on_window(rf_pattern pattern)
{
    return pattern == RF_PATTERN_WINDOW_CREATE || pattern == RF_PATTERN_FENCE ||
           pattern == RF_PATTERN_WINDOW_FREE;
}

/* Whether a send ends only after its receive was posted. */
typedef enum {
    RF_SEND_BUFFERED,
    RF_SEND_LARGE, /* it may, depending on the library */
    RF_SEND_SYNCHRONOUS,
} rf_send_mode;

/* Why an entry's call may have waited for longer than was found. */
typedef enum {
    RF_GAP_NONE,
    RF_GAP_NO_RECORDS,
    RF_GAP_UNKNOWN_RECORDS,
    RF_GAP_UNMATCHED,
    RF_GAP_INCOMPLETE,
} rf_gap;

enum {
    RF_ENDS_CALL = 1 << 0,      /* the last entry of an MPI call */
    RF_IS_ANCHOR = 1 << 1,      /* its event is one for which rf_retiming_is_anchor() holds */
    RF_STARTS_MESSAGE = 1 << 2, /* a send, a post, or a receive that had no post */
    RF_POST_UNKNOWN = 1 << 3,   /* it was posted in some earlier call */
    RF_IS_GUESSED = 1 << 4,     /* a collective or probe known only by its region's name */
    RF_SENDS_BYTES = 1 << 5,
    RF_RECEIVES_BYTES = 1 << 6,
    RF_HAS_PARTNER = 1 << 7,
};

typedef struct {
    int32_t peer; /* or a collective's root */
    uint32_t communicator;
    uint32_t tag;
} rf_envelope;

/* An entry of any process. */
typedef struct {
    uint32_t location;
    uint32_t index;
    uint32_t node; /* in the tree that all processes share */
} rf_partner;

typedef struct {
    uint64_t time;  /* of its event; never falls within a location */
    uint64_t enter; /* of its call, or the begin of its collective */
    union {
        uint64_t leave;
        uint64_t first_end;   /* of a matched collective: the earliest of any member */
        uint64_t first_begin; /* of a matched team's begin: the earliest of any member */
        uint64_t idle_before; /* of an OpenMP barrier: the ticks waited before its last task */
        uint64_t latest;      /* while clocks are repaired: where a send may move to */
    };
    union {
        uint64_t time_log_end; /* the length of the time log at `time` */
        uint64_t offset;       /* while clocks are repaired: what is added to `time` */
    };
    union {
        uint64_t partner_enter;
        uint64_t last_transfer; /* of MPI_Win_complete, until it is matched: when that ended */
        int32_t remote_rank; /* of a remote end, until it is matched: the rank that it stands for */
    };
    union {
        rf_envelope envelope;
        rf_partner partner; /* with RF_HAS_PARTNER: whom it may have waited for */
    };
    uint32_t node;
    uint32_t link; /* the entry that completes a message (or RF_NONE), or begins a collective */
    uint8_t kind;
    uint8_t flags;
    uint8_t role : 5; /* of its call */
    uint8_t gap : 3;
    union {
        uint8_t pattern;   /* of a collective */
        uint8_t send_mode; /* of a send and its completion */
    };
} rf_comm_entry;

_Static_assert(sizeof(rf_comm_entry) == 64, "an entry must fit a cache line");

static inline void rf_comm_log_set_partner(rf_comm_entry *entry, rf_partner partner, uint64_t enter)
{
    entry->flags |= RF_HAS_PARTNER;
    entry->partner = partner;
    entry->partner_enter = enter;
}

/* A dependency that no entry's partner tells, since it caused no wait or not the longest. */
typedef struct {
    rf_partner from;
    rf_partner to;      /* where the dependent operation starts */
    uint32_t end_index; /* and where it ends */
    bool is_chained;    /* it also depends on all that `from` is chained to */
} rf_dependency;

/* One location's part of the communication log. */
typedef struct {
    uint64_t first_entry;
    uint32_t entry_count;
    uint32_t thread_entry_count; /* those of OpenMP among them */
    uint32_t guessed_count;
    uint32_t finalize; /* its entry for MPI_Finalize, or RF_NONE */
    uint64_t time_log_first;
    uint64_t time_log_init; /* the time log's length when MPI_Init was left */
    uint64_t init_leave;    /* 0 if there was none */
    uint32_t init_node;
    uint64_t time_log_end;
    bool has_events;
    bool has_probes;
    uint64_t first_time;
    uint64_t last_time;
} rf_location_index;

enum { RF_ENTRIES_PER_SAMPLE = 256 };

typedef struct {
    const rf_comm *comm;
    const rf_trace *trace;
    bool pairs_all_ends; /* each end of a message gets its partner, whether it waited or not */
    uint64_t *bounds;    /* each process's first location */
    rf_location_index *location_indexes; /* of own locations */
    rf_paged entries;
    rf_paged time_log;       /* see time_log.h */
    rf_paged dependencies;   /* of any locations, in any order */
    uint64_t *sampled_times; /* of one entry in RF_ENTRIES_PER_SAMPLE */
    size_t sample_count;
    size_t sample_capacity;
} rf_comm_log;

/* Collective. Creates an empty log for this process's locations. The caller releases it. */
rf_comm_log rf_comm_log_create(const rf_comm *comm, const rf_trace *trace);
void rf_comm_log_release(rf_comm_log *comm_log);

/* False if a scratch file has failed. */
bool rf_comm_log_check(const rf_comm_log *comm_log, rf_error *error);

size_t rf_comm_log_owner(const rf_comm_log *comm_log, size_t location);

static inline bool rf_comm_log_has(const rf_comm_log *comm_log, size_t location)
{
    return location >= comm_log->trace->own_first && location < comm_log->trace->own_end;
}

static inline rf_location_index *rf_comm_log_index_of(const rf_comm_log *comm_log, size_t location)
{
    return &comm_log->location_indexes[location - comm_log->trace->own_first];
}

/* The communicator of a window, or NULL if it is unknown or not one of ranks. */
const rf_communicator *rf_comm_log_window_communicator(const rf_trace *trace, uint32_t window);

/* The ticks from `start` to `end`. It is 0 if they are out of order, as between two clocks. */
static inline uint64_t rf_comm_log_ticks(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

/* How far apart, in ticks, the clocks of two ranks are taken to be at most. */
uint64_t rf_comm_log_clock_slack(const rf_comm_log *comm_log);

/*
 * The latest time at which another rank can have done what a call waited for. It is a little after
 * the leave, since a long wait must not be lost to a small error of the clocks.
 */
uint64_t rf_comm_log_latest_cause(const rf_comm_log *comm_log, uint64_t enter, uint64_t leave);

/* What these two return is valid until the next entry is used. */

static inline const rf_comm_entry *rf_comm_log_entry(rf_comm_log *comm_log, size_t location,
                                                     uint32_t index)
{
    return rf_paged_get(&comm_log->entries,
                        rf_comm_log_index_of(comm_log, location)->first_entry + index);
}

static inline rf_comm_entry *rf_comm_log_entry_to_change(rf_comm_log *comm_log, size_t location,
                                                         uint32_t index)
{
    return rf_paged_change(&comm_log->entries,
                           rf_comm_log_index_of(comm_log, location)->first_entry + index);
}

#endif
