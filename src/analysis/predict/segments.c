#include "analysis/predict/segments.h"

#include "analysis/predict/walker.h"
#include "base/memory.h"

/* A line is 64 bits: ticks, whether it is its segment's last, and a class. */
enum { ENDS_SEGMENT = RF_CLASS_COUNT, TICK_SHIFT = 16, LINE_MEMORY = 24 << 20 };

#define MAX_LINE_TICKS (UINT64_MAX >> TICK_SHIFT)

_Static_assert(ENDS_SEGMENT < 1 << TICK_SHIFT, "a class must fit below the ticks");

typedef struct {
    rf_segments *segments;
    size_t own;
    rf_walker walker;
    uint64_t latest;

    /* Of the open segment. */
    uint64_t *sums; /* by class */
    uint16_t *used;
    size_t used_count;

    unsigned visited;
    uint64_t visit_ticks[RF_MAX_CHANGED_REGIONS];

    uint64_t untimed_since;
} reader;

static void spend(void *state, unsigned time_class, uint64_t ticks)
{
    reader *self = state;

    if (self->sums[time_class] == 0) {
        self->used[self->used_count++] = (uint16_t)time_class;
    }
    self->sums[time_class] += ticks;
    for (unsigned bits = time_class & self->segments->lanes->balanced; bits != 0;
         bits &= bits - 1) {
        self->visit_ticks[__builtin_ctz(bits)] += ticks;
    }
}

static void add_line(rf_segments *segments, uint64_t ticks, unsigned tag)
{
    *(uint64_t *)rf_paged_append(&segments->lines) = ticks << TICK_SHIFT | tag;
}

static void end_segment(void *state, const rf_graph_step *step)
{
    reader *self = state;

    (void)step;
    if (self->used_count == 0) {
        add_line(self->segments, 0, ENDS_SEGMENT);
    }
    while (self->used_count > 0) {
        unsigned time_class = self->used[--self->used_count];
        uint64_t ticks = self->sums[time_class];

        for (; ticks > MAX_LINE_TICKS; ticks -= MAX_LINE_TICKS) {
            add_line(self->segments, MAX_LINE_TICKS, time_class);
        }
        add_line(self->segments, ticks, time_class | (self->used_count == 0 ? ENDS_SEGMENT : 0));
        self->sums[time_class] = 0;
    }
}

/* A visit too short for the clock counts as one tick, so that it too can grow to the mean. */
static void end_visits(reader *self, unsigned ended)
{
    for (; ended != 0; ended &= ended - 1) {
        int bit = __builtin_ctz(ended);

        if (self->visit_ticks[bit] == 0) {
            spend(self, 1U << bit, 1);
        }
        rf_visits_add(&self->segments->visits[bit], self->own, self->visit_ticks[bit]);
        self->visit_ticks[bit] = 0;
    }
}

static void change_class(reader *self, rf_class_frame top)
{
    unsigned before = self->walker.time_class;

    rf_walker_advance(&self->walker, self->latest);
    if (self->latest >= self->walker.now) {
        end_visits(self, self->visited & ~(unsigned)top.visited);
    }
    if (before & RF_CLASS_UNTIMED) {
        self->segments->indexes[self->own].untimed_ticks += self->latest - self->untimed_since;
    }
    self->untimed_since = self->latest;
    self->walker.time_class = top.time_class;
    self->visited = top.visited;
}

/* The hot loop. Unless events have a cost, the walker moves only when the class changes. */
static bool take_batch(void *state, const rf_event *events, size_t count, rf_error *error)
{
    reader *self = state;
    rf_walker *walker = &self->walker;
    bool has_cost = walker->stack.lanes->cost.enter + walker->stack.lanes->cost.leave > 0;

    rf_class_stack_reserve(&walker->stack, count);
    for (const rf_event *event = events; event < events + count; event++) {
        const rf_class_frame *top = rf_class_stack_take(&walker->stack, event);

        self->latest = RF_MAX(self->latest, event->time);
        if (top->time_class != walker->time_class || top->visited != self->visited || has_cost) {
            change_class(self, *top);
            rf_walker_charge(walker, event, self->latest);
        }
    }
    return rf_paged_check(&self->segments->lines, error);
}

bool rf_segments_begin_worker(rf_fork_paths *forks, size_t location, rf_fork_paths **begun,
                              rf_error *error)
{
    *begun = forks && rf_fork_paths_is_worker(forks, location) ? forks : NULL;
    return !*begun || rf_fork_paths_begin(forks, location, error);
}

static void end_location(reader *self, bool is_complete)
{
    const rf_lanes *lanes = self->segments->lanes;

    change_class(self, (rf_class_frame){RF_NONE});
    while (rf_walker_pass_step(&self->walker)) {
    }
    end_segment(self, NULL);
    for (unsigned bits = lanes->balanced; bits != 0; bits &= bits - 1) {
        int bit = __builtin_ctz(bits);
        bool is_inherited = self->walker.stack.inherited >> bit & 1;
        rf_visitors group = is_inherited ? RF_VISITORS_WORKERS : RF_VISITORS_CALLERS;

        self->segments->visits[bit].lists[self->own].group = is_complete ? group : RF_VISITORS_NONE;
    }
    rf_walker_release(&self->walker);
}

static bool read_locations(rf_segments *segments, rf_graph *graph, rf_trace *trace,
                           rf_fork_paths *forks, rf_error *error)
{
    uint64_t *sums = rf_allocate_zeroed(RF_CLASS_COUNT, sizeof *sums);
    uint16_t *used = rf_allocate(RF_CLASS_COUNT, sizeof *used);
    bool ok = true;

    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        reader self = {segments, i - trace->own_first, .sums = sums, .used = used};
        rf_fork_paths *begun;

        ok = rf_segments_begin_worker(forks, i, &begun, error);
        segments->indexes[self.own].first_line = segments->lines.count;
        self.walker = rf_walker_create(graph, segments->lanes, begun, i,
                                       (rf_walker_sink){spend, end_segment, NULL, &self});
        ok = ok && rf_trace_read(trace, i, (rf_event_sink){take_batch, &self}, error);
        end_location(&self, trace->locations[i].complete);
    }
    free(sums);
    free(used);
    return ok;
}

bool rf_segments_read(rf_segments *segments, const rf_lanes *lanes, rf_graph *graph,
                      rf_trace *trace, rf_error *error)
{
    *segments = (rf_segments){
        lanes, rf_graph_create_array(graph, sizeof(uint64_t), LINE_MEMORY),
        rf_allocate_zeroed(graph->own_end - graph->own_first, sizeof *segments->indexes)};
    for (unsigned bits = lanes->balanced; bits != 0; bits &= bits - 1) {
        segments->visits[__builtin_ctz(bits)] = rf_visits_create(graph);
    }
    rf_fork_paths *forks =
        lanes->inclusive ? rf_fork_paths_create(graph->comm, trace, error) : NULL;
    bool ok = (forks || !lanes->inclusive) && read_locations(segments, graph, trace, forks, error);

    rf_fork_paths_destroy(forks);
    if (!rf_comm_agree(graph->comm, ok, error)) {
        return false;
    }
    for (unsigned bits = lanes->balanced; bits != 0; bits &= bits - 1) {
        rf_visits_find_means(&segments->visits[__builtin_ctz(bits)], graph->comm);
    }
    return rf_comm_agree(graph->comm,
                         rf_segments_check(segments, error) && rf_graph_check(graph, error), error);
}

void rf_segments_release(rf_segments *segments)
{
    if (segments->indexes) {
        rf_paged_release(&segments->lines);
        free(segments->indexes);
    }
    for (size_t bit = 0; bit < RF_MAX_CHANGED_REGIONS; bit++) {
        rf_visits_release(&segments->visits[bit]);
    }
    *segments = (rf_segments){0};
}

bool rf_segments_check(const rf_segments *segments, rf_error *error)
{
    for (unsigned bits = segments->lanes->balanced; bits != 0; bits &= bits - 1) {
        if (!rf_visits_check(&segments->visits[__builtin_ctz(bits)], error)) {
            return false;
        }
    }
    return rf_paged_check(&segments->lines, error);
}

/* Lines that a fault in the scratch file has lost read as zeros, which end the segment too. */
static uint64_t next_line(rf_segments *self, uint64_t *at)
{
    uint64_t line =
        *at < self->lines.count ? *(const uint64_t *)rf_paged_get(&self->lines, (*at)++) : 0;

    return line == 0 ? ENDS_SEGMENT : line;
}

static void find_ratios(rf_segments *self, rf_segment_cursor *cursor, double *ratios)
{
    uint64_t ticks[RF_MAX_CHANGED_REGIONS];
    uint64_t at = cursor->line;
    unsigned seen = 0;

    for (uint64_t line = 0; !(line & ENDS_SEGMENT);) {
        line = next_line(self, &at);
        for (unsigned bits = (unsigned)line & self->lanes->balanced; bits != 0; bits &= bits - 1) {
            int bit = __builtin_ctz(bits);

            ticks[bit] = (seen >> bit & 1 ? ticks[bit] : 0) + (line >> TICK_SHIFT);
            seen |= 1U << bit;
        }
    }
    for (; seen != 0; seen &= seen - 1) {
        int bit = __builtin_ctz(seen);

        ratios[bit] =
            rf_visits_ratio(&self->visits[bit], cursor->own, &cursor->visits[bit], ticks[bit]);
    }
}

void rf_segments_apply(rf_segments *segments, rf_segment_cursor *cursor, double *ratios,
                       double *shifts)
{
    const rf_lanes *lanes = segments->lanes;
    double factors[RF_MAX_LANES];

    if (lanes->balanced != 0) {
        find_ratios(segments, cursor, ratios);
    }
    for (uint64_t line = 0; !(line & ENDS_SEGMENT);) {
        line = next_line(segments, &cursor->line);
        double ticks = (double)(int64_t)(line >> TICK_SHIFT);

        if (ticks > 0) {
            rf_lanes_factors(lanes, line & (RF_CLASS_COUNT - 1), ratios, factors);
            for (size_t lane = 0; lane < lanes->count; lane++) {
                shifts[lane] += ticks * (factors[lane] - 1);
            }
        }
    }
}
