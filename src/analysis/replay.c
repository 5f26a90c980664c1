#include "analysis/replay.h"

#include "base/limits.h"
#include "base/memory.h"

#include <math.h>

/* One location's sums for a node. */
typedef struct {
    uint64_t calls;
    uint64_t ticks;
} node_sums;

typedef struct {
    double first; /* reading; NaN before it */
    double growth;
} running_total;

/* Welford's running mean and sum of squared deviations. */
typedef struct {
    double count;
    double min;
    double max;
    double mean;
    double squares;
} readings;

struct rf_replay {
    const rf_trace *trace;
    rf_profile *profile;
    const uint32_t *regions;
    const rf_trace_location *location;
    rf_message_sizes *sizes;

    rf_watcher watcher;
    rf_step *steps;
    size_t step_capacity;
    rf_mark *marks;
    size_t mark_count;
    size_t mark_capacity;

    rf_frame *stack; /* frame 0 stands for "no region" */
    size_t depth;
    size_t stack_capacity;

    node_sums *sums; /* all zeros between locations */
    double *growths; /* by node, then total */
    uint32_t *entries;
    size_t node_capacity;
    uint32_t *visited; /* nodes, each after its parent */
    size_t visited_count;

    size_t total_count; /* the trace's counters start with the totals */
    running_total *totals;
    readings *user_events;

    bool has_events;
    uint64_t first_time;
    uint64_t last_time;
    uint64_t latest_time; /* kept up only for a watcher */
    uint64_t repairs[RF_REPAIR_COUNT];
};

const char *rf_repair_name(rf_repair repair)
{
    static const char *const names[] = {
        [RF_IGNORED_LEAVES] = "leaves ignored, as their region was not open",
        [RF_CLOSED_BY_OUTER] = "calls closed by the leave of an outer region",
        [RF_CLOSED_AT_END] = "calls closed at the last event",
        [RF_NEGATIVE_CALLS] = "calls that ended before they began",
    };

    return names[repair];
}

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
        free(replay->growths);
        free(replay->entries);
        free(replay->visited);
        free(replay->totals);
        free(replay->user_events);
        free(replay);
    }
}

void rf_replay_watch(rf_replay *replay, rf_watcher watcher)
{
    replay->watcher = watcher;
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
        self->repairs[RF_NEGATIVE_CALLS]++;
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
        self->repairs[RF_IGNORED_LEAVES]++;
        return top;
    }
    self->repairs[RF_CLOSED_BY_OUTER] += (uint64_t)(top - match);
    while (top >= match) {
        top = leave(self, top, event->time);
    }
    return top;
}

static void add_reading(readings *so_far, double value)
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

static void take_other(rf_replay *self, const rf_event *event)
{
    if (event->kind == RF_EVENT_SEND || event->kind == RF_EVENT_REMOTE_SEND) {
        int32_t sender = event->kind == RF_EVENT_SEND ? self->location->rank : (int32_t)event->id;

        take_send(self, sender, &event->message);
    } else if (event->kind == RF_EVENT_USER_EVENT) {
        add_reading(&self->user_events[event->id], event->reading.value);
    } else if (event->kind == RF_EVENT_COUNTER && isfinite(event->reading.value)) {
        running_total *total = &self->totals[event->id];

        if (isnan(total->first)) {
            total->first = event->reading.value;
        }
        total->growth = event->reading.value - total->first;
    }
}

/* The hot loop. Inlined twice, so that steps and marks cost nothing without a watcher. */
__attribute__((always_inline)) static inline void
take_events(rf_replay *self, const rf_event *events, size_t count, bool is_watched)
{
    const uint8_t *wishes = self->watcher.wishes;
    rf_frame *top = self->stack + self->depth;
    rf_step *steps = self->steps;
    uint64_t latest = self->latest_time;

    for (size_t i = 0; i < count; i++) {
        const rf_event *event = &events[i];
        bool is_marked = is_watched;

        if (is_watched) {
            latest = RF_MAX(latest, event->time);
            steps[i] = (rf_step){latest, top->node, top->region};
        }
        if (event->kind == RF_EVENT_ENTER) {
            top = enter(self, top, event);
            is_marked = is_watched && wishes[event->id] & RF_MARK_ENTER;
        } else if (event->kind != RF_EVENT_LEAVE) {
            take_other(self, event);
            is_marked = is_watched && rf_is_communication(event->kind);
        } else if (event->id == top->region) {
            top = leave(self, top, event->time);
            is_marked = is_watched && wishes[event->id] & RF_MARK_LEAVE;
        } else {
            top = leave_out_of_order(self, top, event);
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
    take_events(self, events, count, true);

    rf_steps steps = {
        .start = start,
        .items = self->steps,
        .count = count,
        .marks = self->marks,
        .mark_count = self->mark_count,
        .node_count = self->profile->tree.count,
    };
    return self->watcher.take(self->watcher.state, &steps, error);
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
    make_room(self, count);
    if (self->watcher.take) {
        return take_watched(self, events, count, error);
    }
    take_events(self, events, count, false);
    return true;
}

rf_event_sink rf_replay_begin(rf_replay *replay, const rf_trace_location *location,
                              rf_message_sizes *sizes)
{
    replay->location = location;
    replay->sizes = sizes;
    replay->has_events = false;
    memset(replay->repairs, 0, sizeof replay->repairs);
    for (size_t i = 0; i < replay->total_count; i++) {
        replay->totals[i] = (running_total){NAN, 0};
    }
    return (rf_event_sink){take_batch, replay};
}

/* Its metrics are time and then the totals that it has readings of. */
static rf_location *add_location(const rf_replay *self)
{
    const rf_trace_location *from = self->location;
    rf_profile *profile = self->profile;
    uint32_t *metrics = rf_allocate_ids(1 + self->total_count);
    size_t count = 0;

    metrics[count++] = rf_metrics_add_time(&profile->metrics);
    for (size_t i = 0; i < self->total_count; i++) {
        if (!isnan(self->totals[i].first)) {
            metrics[count++] =
                rf_metrics_import(&profile->metrics, &self->trace->counters.items[i]);
        }
    }
    rf_location *location =
        rf_profile_add_location(profile, from->rank, from->thread, from->source, metrics, count);

    free(metrics);
    location->facts.host = rf_strings_keep_text(&profile->strings, from->host);
    location->facts.complete = from->complete;
    if (self->has_events) {
        location->facts.elapsed =
            (double)(self->last_time - RF_MIN(self->first_time, self->last_time)) /
            (double)self->trace->ticks_per_second;
    }
    return location;
}

static void add_entry(rf_replay *self, uint32_t node, rf_values *values)
{
    uint32_t parent = self->profile->tree.nodes[node].parent;
    double *growths = &self->growths[node * self->total_count];
    size_t metric = 0;

    self->entries[node] = (uint32_t)values->count;
    double *cells = rf_values_add(values, node);

    cells[RF_CALLS] = (double)self->sums[node].calls;
    cells[RF_INCLUSIVE(metric++)] = (double)self->sums[node].ticks;
    self->sums[node] = (node_sums){0};
    for (size_t i = 0; i < self->total_count; i++) {
        if (!isnan(self->totals[i].first)) {
            cells[RF_INCLUSIVE(metric++)] = growths[i];
        }
        growths[i] = 0;
    }
    double *above = parent == RF_NONE ? NULL : rf_values_cells(values, self->entries[parent]);

    for (metric = 0; metric < values->metric_count; metric++) {
        cells[RF_EXCLUSIVE(metric)] = cells[RF_INCLUSIVE(metric)];
        if (above) {
            above[RF_EXCLUSIVE(metric)] -= cells[RF_INCLUSIVE(metric)];
        }
    }
    if (above) {
        above[RF_CHILD_CALLS] += cells[RF_CALLS];
    }
}

/* Exclusive time is found in whole ticks, where subtraction is exact, and only then divided. */
static void store_values(rf_replay *self, rf_values *values)
{
    rf_values_reserve(values, self->visited_count);
    for (size_t i = 0; i < self->visited_count; i++) {
        add_entry(self, self->visited[i], values);
    }
    self->visited_count = 0;
    for (size_t entry = 0; entry < values->count; entry++) {
        double *cells = rf_values_cells(values, entry);

        cells[RF_INCLUSIVE(0)] /= (double)self->trace->ticks_per_second;
        cells[RF_EXCLUSIVE(0)] /= (double)self->trace->ticks_per_second;
    }
}

static void store_user_events(rf_replay *self, rf_location *location)
{
    const rf_metrics *counters = &self->trace->counters;

    for (size_t i = self->total_count; i < counters->count; i++) {
        readings *all = &self->user_events[i];

        if (all->count > 0) {
            const char *name =
                rf_strings_keep_text(&self->profile->strings, counters->items[i].name);

            rf_location_add_counter(location,
                                    (rf_counter){name, all->count, all->min, all->max, all->mean,
                                                 sqrt(all->squares / all->count)});
            *all = (readings){0};
        }
    }
}

static void add_setting(rf_strings *strings, rf_location *location, const char *key,
                        const char *value)
{
    key = rf_strings_keep_text(strings, key);
    rf_metadata_add(&location->metadata, key, rf_strings_keep_text(strings, value));
}

static void store_metadata(const rf_replay *self, rf_location *location)
{
    const rf_metadata *recorded = &self->location->metadata;
    rf_strings *strings = &self->profile->strings;

    for (size_t i = 0; i < recorded->count; i++) {
        add_setting(strings, location, recorded->items[i].key, recorded->items[i].value);
    }
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        if (self->repairs[repair] > 0) {
            char *count = rf_text_format("%llu", (unsigned long long)self->repairs[repair]);

            add_setting(strings, location, rf_repair_name((rf_repair)repair), count);
            free(count);
        }
    }
}

void rf_replay_end(rf_replay *replay, uint64_t repairs[RF_REPAIR_COUNT])
{
    replay->repairs[RF_CLOSED_AT_END] = replay->depth;
    for (; replay->depth > 0; replay->depth--) {
        leave(replay, replay->stack + replay->depth, replay->last_time);
    }
    rf_location *location = add_location(replay);

    store_values(replay, &location->tree);
    store_user_events(replay, location);
    store_metadata(replay, location);
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        repairs[repair] += replay->repairs[repair];
    }
}
