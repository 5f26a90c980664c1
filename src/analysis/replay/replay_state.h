/* The state of a replay, which its loop over the events and the storing of its sums share. */
#ifndef RF_ANALYSIS_REPLAY_REPLAY_STATE_H
#define RF_ANALYSIS_REPLAY_REPLAY_STATE_H

#include "analysis/replay/replay.h"
#include "analysis/replay/tasks.h"
#include "base/memory.h"

/* One location's sums for a node. */
typedef struct {
    uint64_t calls;
    uint64_t ticks;
} rf_node_sums;

typedef struct {
    double first; /* reading; NaN before it */
    double growth;
} rf_running_total;

/* Welford's running mean and sum of squared deviations. */
typedef struct {
    double count;
    double min;
    double max;
    double mean;
    double squares;
} rf_readings;

struct rf_replay {
    const rf_trace *trace;
    rf_profile *profile;
    const uint32_t *regions;
    const rf_trace_location *location;
    rf_message_sizes *sizes;

    rf_observer observer;
    rf_interval *steps;
    size_t step_capacity;
    rf_mark *marks;
    size_t mark_count;
    size_t mark_capacity;

    rf_frame *stack; /* frame 0 stands for "no region" */
    size_t depth;
    size_t stack_capacity;
    size_t batch_count;

    rf_tasks tasks;
    rf_fork_paths *forks; /* NULL unless the location is a worker */
    rf_fork_path fork_path;
    size_t inherited; /* the frames of that path, which are open only while a call in it is */

    rf_node_sums *sums;  /* all zeros between locations */
    uint64_t *uncounted; /* by node: those of its `calls` that were resumed or inherited */
    double *growths;     /* by node, then total */
    uint32_t *entries;
    size_t node_capacity;
    uint32_t *visited; /* nodes, each after its parent */
    size_t visited_count;

    size_t total_count; /* the trace's counters start with the totals */
    rf_running_total *totals;
    rf_readings *user_events;

    bool has_events;
    uint64_t first_time;
    uint64_t last_time;
    uint64_t latest_time; /* kept up only for an observer */
    rf_repair_log repairs;
};

static inline uint64_t rf_replay_state_elapsed_ticks(const rf_replay *self)
{
    return self->has_events ? self->last_time - RF_MIN(self->first_time, self->last_time) : 0;
}

#endif
