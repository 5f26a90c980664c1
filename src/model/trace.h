/*
 * The event model: an open trace. All processes have the same sorted definitions and locations.
 * Each owns one stretch of the locations, whose events it can stream as often as it likes.
 */
#ifndef RF_MODEL_TRACE_H
#define RF_MODEL_TRACE_H

#include "model/event.h"
#include "model/inputs.h"
#include "model/metadata.h"
#include "model/metrics.h"
#include "model/regions.h"

typedef enum {
    RF_LOCATION_THREAD,
    RF_LOCATION_GPU_STREAM,
    RF_LOCATION_METRICS, /* only a source of readings */
} rf_location_kind;

/* Such as "Thread". */
const char *rf_location_kind_name(rf_location_kind kind);

/* The strings belong to the trace. */
typedef struct {
    int32_t rank;
    int32_t thread;
    rf_location_kind kind;
    uint64_t bytes; /* the size of its events in the input */

    /* The rest is known only to the owner. */
    const char *source;
    const char *host;
    rf_metadata metadata;

    /* And these, once it has read the events. */
    bool complete;
    uint64_t unknown_records; /* of kinds that the model has no event for */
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
} rf_communicator;

/* All zeros is a closed trace. */
typedef struct rf_trace {
    uint64_t ticks_per_second;
    uint64_t start_time; /* the tick that is time 0 */

    rf_regions regions;
    rf_metrics counters;
    rf_communicator *communicators; /* an event's communicator is RF_NONE if it is unknown */
    size_t communicator_count;

    rf_trace_location *locations;
    size_t location_count;
    size_t own_first;
    size_t own_end;

    rf_inputs inputs; /* what this process has found so far; reading adds to it */
    rf_strings strings;

    /* The format's part. */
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
