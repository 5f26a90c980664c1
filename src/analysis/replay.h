/* Replays a trace's events into the profile model. */
#ifndef RF_ANALYSIS_REPLAY_H
#define RF_ANALYSIS_REPLAY_H

#include "model/profile.h"
#include "model/trace.h"

/* What had to be mended, by kind. */
typedef enum {
    RF_IGNORED_LEAVES,  /* of a region that was not open */
    RF_CLOSED_BY_OUTER, /* calls that ended when an outer one did */
    RF_CLOSED_AT_END,   /* calls still open at the location's last event */
    RF_NEGATIVE_CALLS,  /* that ended before they began, and count as lasting no time */
} rf_repair;

enum { RF_REPAIR_COUNT = RF_NEGATIVE_CALLS + 1 };

/* A phrase such as "leaves of regions that were not open". */
const char *rf_repair_name(rf_repair repair);

/* An open call. Outside all regions, both ids are RF_NONE. */
typedef struct {
    uint64_t entered;
    uint32_t node;
    uint32_t region; /* the trace's */
} rf_frame;

/* The innermost call from the event before to this one. */
typedef struct {
    uint64_t until; /* never falls within a location */
    uint32_t node;
    uint32_t region;
} rf_step;

/* An event that the watcher may care for. */
typedef struct {
    const rf_event *event;
    size_t step;
    rf_frame top; /* the innermost call after it */
} rf_mark;

/* A batch of events that has been replayed. */
typedef struct {
    uint64_t start;
    const rf_step *items;
    size_t count; /* at least 1 */
    const rf_mark *marks;
    size_t mark_count;
    size_t node_count;
} rf_steps;

enum { RF_MARK_ENTER = 1 << 0, RF_MARK_LEAVE = 1 << 1 };

/* Communication and leaves out of order are always marked; other calls as `wishes` says. */
typedef struct {
    bool (*take)(void *state, const rf_steps *steps, rf_error *error);
    void *state;
    const uint8_t *wishes; /* by the trace's region */
} rf_watcher;

typedef struct rf_replay rf_replay;

/* `regions` has the profile's id for each of the trace's. All three must outlive the replay. */
rf_replay *rf_replay_create(const rf_trace *trace, rf_profile *profile, const uint32_t *regions);
void rf_replay_destroy(rf_replay *replay);

/* Shows the watcher all batches from now on. */
void rf_replay_watch(rf_replay *replay, rf_watcher watcher);

/* Takes the events of one location. What it sends is counted in `sizes`, unless that is NULL. */
rf_event_sink rf_replay_begin(rf_replay *replay, const rf_trace_location *location,
                              rf_message_sizes *sizes);

/* Adds that location to the profile, and its repairs to `repairs` and to its metadata. */
void rf_replay_end(rf_replay *replay, uint64_t repairs[RF_REPAIR_COUNT]);

#endif
