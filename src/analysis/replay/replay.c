#include "analysis/replay/replay.h"

#include "analysis/replay/replay_store.h"
#include "base/limits.h"
#include "base/memory.h"

#include <math.h>

rf_replay *rf_replay_create(const rf_trace *trace, rf_profile *profile, const uint32_t *regions)
{
    rf_replay *replay = rf_allocate_zeroed(1, sizeof *replay);
    const rf_metrics *counters = &trace->counters;

    replay->trace = trace;
    replay->profile = profile;
    replay->regions = regions;
    for (size_t i = 0; i < counters->count; i++) {
        replay->total_count += counters->items[i].kind == RF_METRIC_TOTAL;
    }
    replay->totals = rf_allocate(replay->total_count, sizeof *replay->totals);
    replay->user_events = rf_allocate_zeroed(counters->count, sizeof *replay->user_events);
    RF_RESERVE(replay->stack, replay->stack_capacity, 64);
    replay->stack[0] = (rf_frame){0, RF_NONE, RF_NONE};
    rf_profile_raise_tree_kind(profile, RF_TREE_EXACT);
    profile->has_messages = true;
    return replay;
}

void rf_replay_destroy(rf_replay *replay)
{
    if (replay) {
        free(replay->steps);
        free(replay->marks);
        free(replay->stack);
        free(replay->sums);
        free(replay->uncounted);
        rf_tasks_release(&replay->tasks);
        free(replay->growths);
        free(replay->entries);
        free(replay->visited);
        free(replay->totals);
        free(replay->user_events);
        free(replay);
    }
}

void rf_replay_observe(rf_replay *replay, rf_observer observer)
{
    replay->observer = observer;
}

/* So that no event of a batch needs to check: each adds at most one frame and one node. */
static void make_room(rf_replay *self, size_t events)
{
    size_t old = self->node_capacity;
    size_t needed = self->profile->tree.count + events;

    RF_RESERVE(self->stack, self->stack_capacity, self->depth + 1 + events);
    if (needed > old) {
        self->node_capacity = 2 * needed;
        self->sums = rf_extend_zeroed(self->sums, old, self->node_capacity, sizeof *self->sums);
        self->uncounted =
            rf_extend_zeroed(self->uncounted, old, self->node_capacity, sizeof *self->uncounted);
        self->growths = rf_extend_zeroed(self->growths, old, self->node_capacity,
                                         self->total_count * sizeof *self->growths);
        self->entries = rf_reallocate(self->entries, self->node_capacity, sizeof *self->entries);
        self->visited = rf_reallocate(self->visited, self->node_capacity, sizeof *self->visited);
    }
}

/* A call's growth is the total at its leave minus that at its enter. */
static void charge_totals(rf_replay *self, uint32_t node, double sign)
{
    for (size_t i = 0; i < self->total_count; i++) {
        self->growths[node * self->total_count + i] += sign * self->totals[i].growth;
    }
}

static inline rf_frame *enter(rf_replay *self, rf_frame *top, const rf_event *event)
{
    uint32_t node = rf_tree_child(&self->profile->tree, top->node, self->regions[event->id]);

    if (self->sums[node].calls++ == 0) {
        self->visited[self->visited_count++] = node;
    }
    charge_totals(self, node, -1);
    top[1] = (rf_frame){event->time, node, event->id};
    return top + 1;
}

static inline rf_frame *leave(rf_replay *self, rf_frame *top, uint64_t time)
{
    if (time >= top->entered) {
        self->sums[top->node].ticks += time - top->entered;
    } else {
        rf_repair_log_add(&self->repairs, RF_NEGATIVE_CALLS, top->region, time, top->entered);
    }
    charge_totals(self, top->node, 1);
    return top - 1;
}

static rf_frame *leave_out_of_order(rf_replay *self, rf_frame *top, const rf_event *event)
{
    const rf_frame *match = top;

    while (match > self->stack && match->region != event->id) {
        match--;
    }
    if (match == self->stack) {
        uint64_t earliest = top > self->stack ? top->entered : self->first_time;

        rf_repair_log_add(&self->repairs, RF_IGNORED_LEAVES, event->id, earliest, event->time);
        return top;
    }
    while (top > match) {
        rf_repair_log_add(&self->repairs, RF_CLOSED_BY_OUTER, top->region, top->entered,
                          event->time);
        top = leave(self, top, event->time);
    }
    return leave(self, top, event->time);
}

static size_t depth_of(const rf_replay *self, const rf_frame *top)
{
    return (size_t)(top - self->stack);
}

/* Opens calls that have begun earlier or on another thread. The stack may move. */
static rf_frame *reopen(rf_replay *self, rf_frame *top, const uint32_t *regions, size_t count,
                        uint64_t time)
{
    self->depth = depth_of(self, top);
    make_room(self, count + self->batch_count);
    top = self->stack + self->depth;
    for (size_t i = 0; i < count; i++) {
        top = enter(self, top, &(rf_event){time, RF_EVENT_ENTER, regions[i]});
        self->uncounted[top->node]++;
    }
    return top;
}

static inline rf_frame *open_fork_path(rf_replay *self, rf_frame *top, uint64_t time)
{
    if (top > self->stack) {
        return top;
    }
    self->inherited = self->fork_path.count;
    return reopen(self, top, self->fork_path.regions, self->fork_path.count, time);
}

static inline rf_frame *close_fork_path(rf_replay *self, rf_frame *top, uint64_t time)
{
    if (depth_of(self, top) > self->inherited) {
        return top;
    }
    while (top > self->stack) {
        top = leave(self, top, time);
    }
    self->inherited = 0;
    return top;
}

/* A suspended task takes no time. It goes on below the call in which the thread resumes it. */
static rf_frame *switch_task(rf_replay *self, rf_frame *top, const rf_event *event)
{
    top = open_fork_path(self, top, event->time);
    rf_task_stack task = rf_tasks_suspend(&self->tasks, depth_of(self, top));

    for (size_t i = task.count; i-- > 0;) {
        task.regions[i] = top->region;
        top = leave(self, top, event->time);
    }
    task = rf_tasks_resume(&self->tasks, event, depth_of(self, top));
    top = reopen(self, top, task.regions, task.count, event->time);
    return close_fork_path(self, top, event->time);
}

static void add_reading(rf_readings *so_far, double value)
{
    double deviation = value - so_far->mean;

    so_far->min = so_far->count > 0 ? fmin(so_far->min, value) : value;
    so_far->max = so_far->count > 0 ? fmax(so_far->max, value) : value;
    so_far->count++;
    so_far->mean += deviation / so_far->count;
    so_far->squares += deviation * (value - so_far->mean);
}

static void take_send(rf_replay *self, int32_t sender, const rf_message *message)
{
    rf_messages_add(&self->profile->messages,
                    (rf_traffic){sender, message->peer, 1, message->bytes});
    if (self->sizes) {
        size_t size_class = rf_size_class_of(message->bytes);

        self->sizes->counts[size_class]++;
        self->sizes->bytes[size_class] += message->bytes;
    }
}

static rf_frame *take_other(rf_replay *self, rf_frame *top, const rf_event *event)
{
    if (event->kind == RF_EVENT_SEND || event->kind == RF_EVENT_REMOTE_SEND) {
        int32_t sender = event->kind == RF_EVENT_SEND ? self->location->rank : (int32_t)event->id;

        take_send(self, sender, &event->message);
    } else if (event->kind == RF_EVENT_USER_EVENT) {
        add_reading(&self->user_events[event->id], event->reading.value);
    } else if (event->kind == RF_EVENT_COUNTER && isfinite(event->reading.value)) {
        rf_running_total *total = &self->totals[event->id];

        if (isnan(total->first)) {
            total->first = event->reading.value;
        }
        total->growth = event->reading.value - total->first;
    } else if (event->kind == RF_EVENT_TASK_SWITCH) {
        return switch_task(self, top, event);
    } else if (event->kind == RF_EVENT_TEAM_BEGIN || event->kind == RF_EVENT_TEAM_END) {
        rf_tasks_follow_teams(&self->tasks, event);
        if (self->forks) {
            self->fork_path = rf_fork_paths_follow(self->forks, event);
        }
    }
    return top;
}

/* The hot loop. Inlined for each case, so that observers and workers cost the others nothing. */
__attribute__((always_inline)) static inline void
take_events(rf_replay *self, const rf_event *events, size_t count, bool is_watched, bool is_worker)
{
    const uint8_t *region_mask = self->observer.region_mask;
    rf_frame *top = self->stack + self->depth;
    rf_interval *steps = self->steps;
    uint64_t latest = self->latest_time;

    for (size_t i = 0; i < count; i++) {
        const rf_event *event = &events[i];
        bool is_marked = is_watched;

        if (is_watched) {
            latest = RF_MAX(latest, event->time);
            steps[i] = (rf_interval){latest, top->node, top->region};
        }
        if (event->kind == RF_EVENT_ENTER) {
            top = enter(self, is_worker ? open_fork_path(self, top, event->time) : top, event);
            is_marked = is_watched && region_mask[event->id] & RF_MARK_ENTER;
        } else if (event->kind != RF_EVENT_LEAVE) {
            top = take_other(self, top, event);
            is_marked =
                is_watched && rf_event_is(event->kind, RF_TRAIT_COMMUNICATION | RF_TRAIT_THREADS);
        } else if (event->id == top->region) {
            top = leave(self, top, event->time);
            is_marked = is_watched && region_mask[event->id] & RF_MARK_LEAVE;
        } else {
            top = leave_out_of_order(self, top, event);
        }
        if (is_worker && event->kind == RF_EVENT_LEAVE) {
            top = close_fork_path(self, top, event->time);
        }
        if (is_marked) {
            self->marks[self->mark_count++] = (rf_mark){event, i, *top};
        }
    }
    self->depth = (size_t)(top - self->stack);
    self->latest_time = latest;
}

static bool take_watched(rf_replay *self, const rf_event *events, size_t count, rf_error *error)
{
    uint64_t start = self->latest_time;

    RF_RESERVE(self->steps, self->step_capacity, count);
    RF_RESERVE(self->marks, self->mark_capacity, count);
    self->mark_count = 0;
    if (self->forks) {
        take_events(self, events, count, true, true);
    } else {
        take_events(self, events, count, true, false);
    }

    rf_intervals steps = {
        .start = start,
        .items = self->steps,
        .count = count,
        .marks = self->marks,
        .mark_count = self->mark_count,
        .node_count = self->profile->tree.count,
        .events = events,
    };
    return self->observer.take(self->observer.state, &steps, error);
}

static bool take_batch(void *state, const rf_event *events, size_t count, rf_error *error)
{
    rf_replay *self = state;

    if (count == 0) {
        return true;
    }
    if (self->depth > RF_DEEPEST_CALL) {
        return rf_fail(error, "%s: calls are nested over %d deep; look for a corrupt file",
                       self->location->source, RF_DEEPEST_CALL);
    }
    if (!self->has_events) {
        self->has_events = true;
        self->first_time = events[0].time;
        self->latest_time = events[0].time;
    }
    self->last_time = events[count - 1].time;
    self->batch_count = count;
    make_room(self, count);
    if (self->observer.take) {
        return take_watched(self, events, count, error);
    }
    if (self->forks) {
        take_events(self, events, count, false, true);
    } else {
        take_events(self, events, count, false, false);
    }
    return true;
}

rf_event_sink rf_replay_begin(rf_replay *replay, const rf_trace_location *location,
                              rf_fork_paths *forks, rf_message_sizes *sizes)
{
    replay->location = location;
    replay->sizes = sizes;
    replay->forks = forks;
    replay->fork_path = (rf_fork_path){0};
    rf_tasks_release(&replay->tasks);
    replay->has_events = false;
    for (size_t i = 0; i < replay->total_count; i++) {
        replay->totals[i] = (rf_running_total){NAN, 0};
    }
    return (rf_event_sink){take_batch, replay};
}

void rf_replay_end(rf_replay *replay, rf_repair_tally repairs[RF_REPAIR_COUNT])
{
    rf_repair_tally own[RF_REPAIR_COUNT] = {[RF_OVERLAPPED] = replay->location->overlaps};

    for (; replay->depth > replay->inherited; replay->depth--) {
        rf_frame *top = replay->stack + replay->depth;

        rf_repair_log_add(&replay->repairs, RF_CLOSED_AT_END, top->region, top->entered,
                          replay->last_time);
        leave(replay, top, replay->last_time);
    }
    close_fork_path(replay, replay->stack + replay->depth, replay->last_time);
    replay->depth = 0;
    rf_repair_log_finish(&replay->repairs, &replay->trace->regions, replay->location->rank,
                         rf_replay_state_elapsed_ticks(replay), own);
    rf_replay_store(replay, own);
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        rf_repair_tally_add(&repairs[repair], own[repair]);
    }
}
