/* Replays a trace's events into the profile model. */
#ifndef RF_ANALYSIS_REPLAY_REPLAY_H
#define RF_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/replay/fork_paths.h"
#include "model/profile.h"
#include "model/trace.h"

/* An open call. Outside all regions, both ids are RF_NONE. */
typedef struct {
    uint64_t entered;
    uint32_t node;
    uint32_t region; /* the trace's */
} rf_frame;

/* The time from the previous event to this one, with the call that was innermost during it. */
typedef struct {
    uint64_t until; /* never falls within a location */
    uint32_t node;
    uint32_t region;
} rf_interval;

/*
 * An event that is pointed out to the observer. `step` is the index of the interval that it ends.
 */
typedef struct {
    const rf_event *event;
    size_t step;
    rf_frame top; /* the innermost call after it */
} rf_mark;

/* The intervals and marks of one batch of replayed events. */
typedef struct {
    uint64_t start;
    const rf_interval *items;
    size_t count; /* at least 1 */
    const rf_mark *marks;
    size_t mark_count;
    size_t node_count;
    const rf_event *events; /* each ends the interval of the same position */
} rf_intervals;

enum { RF_MARK_ENTER = 1 << 0, RF_MARK_LEAVE = 1 << 1 };

/*
 * An observer sees each batch after it is replayed. Communication, thread events and leaves that
 * are out of order are always marked; `region_mask` asks for further enters and leaves.
 */
typedef struct {
    bool (*take)(void *state, const rf_intervals *steps, rf_error *error);
    void *state;
    const uint8_t *region_mask; /* by the trace's region */
} rf_observer;

typedef struct rf_replay rf_replay;

/* `regions` has the profile's id for each of the trace's. All three must outlive the replay. */
rf_replay *rf_replay_create(const rf_trace *trace, rf_profile *profile, const uint32_t *regions);
void rf_replay_destroy(rf_replay *replay);

/* Shows the observer all batches from now on. */
void rf_replay_observe(rf_replay *replay, rf_observer observer);

/*
 * Takes the events of one location. What it sends is counted in `sizes`, unless that is NULL.
 * `forks` is NULL, or has begun this worker. Its calls then continue the paths of its forks, in
 * which it has neither calls nor exclusive time.
 */
rf_event_sink rf_replay_begin(rf_replay *replay, const rf_trace_location *location,
                              rf_fork_paths *forks, rf_message_sizes *sizes);

/*
 * Adds the location that was begun to the profile. Its repairs are added to `repairs`, and noted in
 * its metadata.
 */
void rf_replay_end(rf_replay *replay, rf_repair_tally repairs[RF_REPAIR_COUNT]);

#endif
