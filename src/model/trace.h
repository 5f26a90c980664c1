/*
 * The event model: an open trace. All processes have the same sorted definitions and locations.
 * Each owns one range of the locations, whose events it can stream as often as it likes.
 */
#ifndef RF_MODEL_TRACE_H
#define RF_MODEL_TRACE_H

#include "model/event.h"
#include "model/inputs.h"
#include "model/location_kind.h"
#include "model/metadata.h"
#include "model/metrics.h"
#include "model/regions.h"
#include "model/repairs.h"

/* The strings belong to the trace. */
typedef struct {
    int32_t rank;
    int32_t thread;
    rf_location_kind kind;
    uint64_t bytes; /* the size of its events in the input */

    /* Only the process that owns the location knows the following. */
    const char *source;
    const char *host;
    const char *name; /* "" if the input gives none */
    rf_metadata metadata;

    /* The owner knows the following once it has read the events. */
    bool complete;
    uint64_t unknown_records; /* of kinds that the model has no event for */
    bool has_newer_records;   /* some of those are of a later version of the format */
    rf_repair_tally overlaps; /* that the reader took out of a GPU stream */
} rf_trace_location;

typedef enum {
    RF_COMMUNICATOR_INTRA,
    RF_COMMUNICATOR_SELF, /* has no members: each rank is alone in it */
    RF_COMMUNICATOR_INTER,
} rf_communicator_kind;

typedef struct {
    const char *name;
    rf_communicator_kind kind;
    int32_t *members; /* world ranks, in the order of their ranks in it */
    size_t member_count;
    size_t first_group_size; /* in an inter-communicator, the other members are the second group */
    uint32_t original; /* its own id, or that of the communicator whose member lists it shares */

    /* NULL unless its members are threads or streams. The first of a team is the one that forks. */
    int32_t *threads;
    uint8_t paradigm; /* with `threads`; numbered as OTF2_Paradigm */
} rf_communicator;

/* Memory that the members of a communicator open to one-sided access. */
typedef struct {
    const char *name;
    uint32_t communicator; /* RF_NONE if it is unknown */
    bool has_create_events;
} rf_rma_window;

/* The ranks with which one opens or closes an epoch of one-sided access. */
typedef struct {
    int32_t *members; /* world ranks */
    size_t member_count;
} rf_rank_group;

/* All zeros is a closed trace. */
typedef struct rf_trace {
    uint64_t ticks_per_second;
    uint64_t start_time; /* the tick that is time 0 */

    rf_regions regions;
    rf_metrics counters;
    rf_communicator *communicators; /* an event's communicator is RF_NONE if it is unknown */
    size_t communicator_count;
    rf_rma_window *windows; /* likewise */
    size_t window_count;
    rf_rank_group *groups;
    size_t group_count;

    rf_trace_location *locations;
    size_t location_count;
    size_t own_first;
    size_t own_end;

    /*
     * This is one more than the highest receiver that this process has read. It reveals lost ranks
     * that leave no other sign.
     */
    int64_t addressed_ranks;

    rf_inputs inputs; /* what this process has found so far; reading adds to it */
    rf_strings strings;

    /* The format's reader sets these. */
    void *reader;
    bool (*read)(struct rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error);
    void (*close)(void *reader);

    struct rf_trace *source; /* of a wrapper: the trace that it reads, which has the `inputs` */
} rf_trace;

void rf_trace_release(rf_trace *trace);

/*
 * Makes `trace` a wrapper around what it was, which becomes its `source`. The two share their
 * definitions, and their locations unless the wrapper allocates others.
 */
void rf_trace_wrap(rf_trace *trace, void *reader,
                   bool (*read)(rf_trace *trace, size_t location, rf_event_sink sink,
                                rf_error *error),
                   void (*close)(void *reader));

/* The trace below all wrappers. */
rf_trace *rf_trace_innermost(rf_trace *trace);

/*
 * Streams the events of an own location. Damage is no error: it ends the stream early, clears
 * the location's `complete` and is listed in `inputs`.
 */
bool rf_trace_read(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error);

/* Adds a communicator, whose members the caller fills in. */
rf_communicator *rf_trace_add_communicator(rf_trace *trace, const char *name,
                                           rf_communicator_kind kind, size_t member_count);

/* Adds a communicator that shares the members of an earlier one, as MPI_Comm_dup() makes it. */
void rf_trace_add_duplicate(rf_trace *trace, const char *name, uint32_t original);

/* The place of a thread among the locations, or RF_NONE. */
uint32_t rf_trace_find_location(const rf_trace *trace, int32_t rank, int32_t thread);

/* Seconds since the start; negative before it. */
double rf_trace_seconds(const rf_trace *trace, uint64_t time);

/* The fewest ticks that last `seconds`, which is not negative; at most UINT64_MAX. */
uint64_t rf_trace_ticks(const rf_trace *trace, double seconds);

/* Since the start, rounded down; 0 before it. */
static inline uint64_t rf_trace_nanoseconds(const rf_trace *trace, uint64_t time)
{
    const uint64_t billion = 1000000000;
    uint64_t ticks = time > trace->start_time ? time - trace->start_time : 0;

    if (trace->ticks_per_second == 1000000) {
        return 1000 * ticks; /* TAU's clock, which is worth sparing the division */
    }
    return (uint64_t)((__uint128_t)ticks * billion / trace->ticks_per_second);
}

#endif
