/*
 * Each location runs until it must wait, and wakes those that wait for it. Only when a process can
 * do no more, or has done much, does it exchange arrivals with the others, so one round moves a
 * pipeline on by many messages. The times are maxima and each location's own sums, which do not
 * depend on the order of the work.
 *
 * An arrival is a time in each lane, and then the time as measured.
 */
#include "analysis/predict/propagate.h"

#include "base/memory.h"
#include "base/stop.h"
#include "comm/alltoallv.h"

enum {
    PLACE_MEMORY = 8 << 20,
    INBOX_MEMORY = 16 << 20,
    INBOX_PAGE_BITS = 6,
    WORK_PER_ROUND = 1 << 15, /* steps and edges */
    MAX_LEAD = 32,            /* arrivals that a location sends in a turn beyond those it takes */
    MIN_ROUNDS_PER_CHECK = 4, /* after a standstill, since another may soon follow */
    MAX_ROUNDS_PER_CHECK = 64,
};

/* What has arrived at a step or a gate. */
typedef struct {
    uint64_t count; /* in an unused one, the next such */
    double times[];
} inbox;

typedef enum { RUNS, WAITS, IS_DONE } runner_state;

typedef struct {
    uint32_t cursor;
    uint32_t announced; /* the steps that have told others of their begin */
    uint32_t missing;   /* the arrivals that it waits for */
    runner_state state;
    bool is_in_step; /* the segment before the cursor has been applied */
    rf_segment_cursor segment;
} runner;

typedef struct {
    rf_graph *graph;
    rf_segments *segments;
    rf_paged *end_shifts;
    rf_propagation *result;
    size_t width;    /* the number of lanes */
    uint64_t origin; /* times count from here, so that a double holds them exactly */

    runner *runners;
    double *shifts;  /* by own location, then lane: new time - old time */
    uint32_t *ready; /* a ring: those just woken in front, those whose turn ran out behind */
    size_t ready_first;
    size_t ready_count;
    size_t own_count;
    size_t done_count;

    rf_paged places; /* by step, then by gate: its inbox plus one, or 0 */
    rf_paged inboxes;
    uint32_t unused;
    rf_buffer open_gates; /* the places of those that all have arrived at */
    rf_alltoallv mail;
    int64_t work_left;
    int64_t lead;
} propagator;

static double time_of(const propagator *self, uint64_t ticks)
{
    return (double)(int64_t)(ticks - self->origin);
}

static void make_ready(propagator *self, size_t own, bool is_urgent)
{
    size_t place = self->ready_first + self->ready_count++;

    if (is_urgent) {
        place = self->ready_first = (self->ready_first ? self->ready_first : self->own_count) - 1;
    }
    self->ready[place < self->own_count ? place : place - self->own_count] = (uint32_t)own;
    self->runners[own].state = RUNS;
}

/* Returns how many have arrived. */
static uint64_t deposit(propagator *self, uint64_t vertex, const double *restrict times)
{
    uint32_t *place = rf_paged_change(&self->places, vertex);

    if (*place != 0) {
        inbox *box = rf_paged_change(&self->inboxes, *place - 1);

        for (size_t lane = 0; lane <= self->width; lane++) {
            box->times[lane] = RF_MAX(box->times[lane], times[lane]);
        }
        return ++box->count;
    }
    inbox *box = self->unused != 0 ? rf_paged_change(&self->inboxes, self->unused - 1)
                                   : rf_paged_append(&self->inboxes);

    *place = self->unused != 0 ? self->unused : (uint32_t)self->inboxes.count;
    self->unused = self->unused != 0 ? (uint32_t)box->count : 0;
    box->count = 1;
    memcpy(box->times, times, (self->width + 1) * sizeof *times);
    return 1;
}

/* Returns NULL if nothing has arrived. The inbox is valid until another is used. */
static inbox *inbox_of(propagator *self, uint64_t vertex, uint32_t *place)
{
    *place = *(const uint32_t *)rf_paged_get(&self->places, vertex);
    return *place != 0 ? rf_paged_change(&self->inboxes, *place - 1) : NULL;
}

static void recycle(propagator *self, inbox *box, uint32_t place)
{
    box->count = self->unused;
    self->unused = place;
}

static void arrive_at_gate(propagator *self, rf_address address, const double *times)
{
    rf_graph *graph = self->graph;
    uint32_t gate = rf_graph_step_at(graph, address).gate;

    if (gate-- != 0 && deposit(self, graph->steps.count + gate, times) ==
                           ((const rf_graph_vertex *)rf_paged_get(&graph->gates, gate))->in_count) {
        rf_buffer_append(&self->open_gates, &gate, sizeof gate);
    }
}

static void arrive(propagator *self, rf_address address, const double *times)
{
    if (address.location & RF_GATE) {
        arrive_at_gate(self, address, times);
        return;
    }
    size_t own = address.location - self->graph->own_first;
    runner *target = &self->runners[own];

    if (address.index >= target->cursor) {
        deposit(self, rf_graph_place(self->graph, address), times);
    }
    if (address.index == target->cursor && target->state == WAITS && --target->missing == 0) {
        make_ready(self, own, true);
    }
}

static void announce(propagator *self, rf_graph_edge edge, const double *times)
{
    rf_graph *graph = self->graph;

    while (edge.next != 0) {
        if (rf_graph_has(graph, edge.target)) {
            arrive(self, edge.target, times);
        } else {
            rf_buffer *out = &self->mail.to[rf_graph_owner(graph, edge.target)];

            rf_buffer_append(out, &edge.target, sizeof edge.target);
            rf_buffer_append(out, times, (self->width + 1) * sizeof *times);
        }
        self->work_left--;
        self->lead++;
        if (edge.next == RF_LAST_EDGE) {
            return;
        }
        edge = *(const rf_graph_edge *)rf_paged_get(&graph->edges, edge.next - RF_FIRST_EDGE);
    }
}

static void pass_open_gates(propagator *self)
{
    double times[RF_MAX_LANES + 1];
    uint32_t gate;
    uint32_t place;

    while (self->open_gates.length > 0) {
        self->open_gates.length -= sizeof gate;
        memcpy(&gate, self->open_gates.data + self->open_gates.length, sizeof gate);
        inbox *box = inbox_of(self, self->graph->steps.count + gate, &place);

        if (box) {
            memcpy(times, box->times, (self->width + 1) * sizeof *times);
            recycle(self, box, place);
            announce(self, ((const rf_graph_vertex *)rf_paged_get(&self->graph->gates, gate))->out,
                     times);
        }
    }
}

/* All steps of a call begin at its enter, so none of them waits before the last has said so. */
static void announce_call(propagator *self, size_t own, rf_address at, rf_graph_step step)
{
    const double *shifts = &self->shifts[own * self->width];
    uint32_t count = self->graph->location_indexes[own].entry_count;
    double begin = time_of(self, step.begin);
    double times[RF_MAX_LANES + 1];

    for (;; step = rf_graph_step_at(self->graph, at)) {
        if (step.vertex.out.next != 0) {
            for (size_t lane = 0; lane < self->width; lane++) {
                times[lane] = begin + shifts[lane];
            }
            times[self->width] = begin;
            announce(self, step.vertex.out, times);
        }
        if (++at.index == count || step.flags & RF_STEP_ENDS_CALL) {
            break;
        }
    }
    self->runners[own].announced = at.index;
    pass_open_gates(self);
}

/*
 * The step ends when it has begun and all have arrived. Where clocks disagree, the last arrival is
 * later than the measured end; it then counts as that much earlier in all lanes.
 */
static void meet(propagator *self, size_t own, const rf_graph_step *step, const inbox *box)
{
    const bool *ignores_locks = self->segments->lanes->ignores_locks;
    double *shifts = &self->shifts[own * self->width];
    double *growths = &self->result->growths[own * self->width];
    double waited = (double)(int64_t)(step->end - step->begin);
    double end = time_of(self, step->end);
    double arrived = box->times[self->width];
    double reference = waited > 0 || arrived > end ? arrived : end;

    if (box->count < step->vertex.in_count) {
        reference = RF_MAX(arrived, end);
        waited = 0;
    }
    if (!(step->flags & (RF_STEP_STARTS_THREAD | RF_STEP_IS_LOCK | RF_STEP_IS_UNTIMED))) {
        for (size_t lane = 0; lane < self->width; lane++) {
            shifts[lane] = RF_MAX(shifts[lane] - waited, box->times[lane] - reference);
        }
        return;
    }
    for (size_t lane = 0; lane < self->width; lane++) {
        double shift = RF_MAX(shifts[lane] - waited, box->times[lane] - reference);

        if (step->flags & RF_STEP_STARTS_THREAD) {
            shift = box->times[lane] - arrived;
        } else if (step->flags & RF_STEP_IS_LOCK && ignores_locks[lane]) {
            shift = shifts[lane] - waited;
        }
        growths[lane] -= step->flags & RF_STEP_IS_UNTIMED ? shift - shifts[lane] : 0;
        shifts[lane] = shift;
    }
}

/* Goes past the step with what has arrived. False if it must wait, unless `is_forced`. */
static bool end_step(propagator *self, size_t own, const rf_graph_step *step, bool is_forced)
{
    runner *state = &self->runners[own];
    uint64_t vertex = self->graph->location_indexes[own].first_entry + state->cursor;
    uint32_t place = 0;
    inbox *box = step->vertex.in_count > 0 ? inbox_of(self, vertex, &place) : NULL;
    uint64_t count = box ? box->count : 0;

    if (count < step->vertex.in_count && !is_forced) {
        state->missing = step->vertex.in_count - (uint32_t)count;
        state->state = WAITS;
        return false;
    }
    if (box) {
        meet(self, own, step, box);
        recycle(self, box, place);
    }
    if (self->end_shifts) {
        *(double *)rf_paged_change(self->end_shifts, vertex) = self->shifts[own * self->width];
    }
    self->lead -= (int64_t)count;
    state->is_in_step = false;
    state->cursor++;
    return true;
}

static void apply_segment(propagator *self, size_t own)
{
    double ratios[RF_MAX_CHANGED_REGIONS];

    rf_segments_apply(self->segments, &self->runners[own].segment, ratios,
                      &self->shifts[own * self->width]);
}

static void finish(propagator *self, size_t own)
{
    apply_segment(self, own);
    for (size_t i = own * self->width; i < (own + 1) * self->width; i++) {
        self->result->growths[i] += self->shifts[i];
    }
    self->runners[own].state = IS_DONE;
    self->done_count++;
}

static void take_turn(propagator *self, size_t own)
{
    rf_graph *graph = self->graph;
    runner *state = &self->runners[own];

    self->lead = 0;
    while (state->cursor < graph->location_indexes[own].entry_count) {
        if (self->lead > MAX_LEAD || --self->work_left < 0) {
            make_ready(self, own, self->lead <= MAX_LEAD);
            return;
        }
        rf_address at = {(uint32_t)(graph->own_first + own), state->cursor};
        rf_graph_step step = rf_graph_step_at(graph, at);

        if (!state->is_in_step) {
            apply_segment(self, own);
            state->is_in_step = true;
        }
        if (state->cursor >= state->announced) {
            announce_call(self, own, at, step);
        }
        if (!end_step(self, own, &step, false)) {
            return;
        }
    }
    finish(self, own);
}

/* Collective. */
static void run_round(propagator *self)
{
    size_t bytes = sizeof(rf_address) + (self->width + 1) * sizeof(double);

    self->work_left = WORK_PER_ROUND;
    pass_open_gates(self);
    while (self->ready_count > 0 && self->work_left > 0) {
        size_t own = self->ready[self->ready_first];

        self->ready_first = self->ready_first + 1 < self->own_count ? self->ready_first + 1 : 0;
        self->ready_count--;
        take_turn(self, own);
    }
    rf_span arrived = rf_alltoallv_exchange(&self->mail);

    for (const char *at = arrived.start; at < arrived.start + arrived.length; at += bytes) {
        arrive(self, *(const rf_address *)at, (const double *)(at + sizeof(rf_address)));
    }
}

/* Ends the waiting steps that have these flags, before any of them can wake another. False if there
 * is none. */
static bool let_go(propagator *self, uint32_t needed_flags)
{
    for (size_t own = 0; own < self->own_count; own++) {
        runner *state = &self->runners[own];
        rf_address at = {(uint32_t)(self->graph->own_first + own), state->cursor};
        rf_graph_step step =
            state->state == WAITS ? rf_graph_step_at(self->graph, at) : (rf_graph_step){0};

        if (state->state == WAITS && (step.flags & needed_flags) == needed_flags) {
            self->result->cyclic_ticks += step.end - step.begin;
            end_step(self, own, &step, true);
            make_ready(self, own, true);
        }
    }
    return self->ready_count > 0;
}

static bool check(const propagator *self, rf_error *error)
{
    return rf_graph_check(self->graph, error) && rf_segments_check(self->segments, error) &&
           rf_paged_check(&self->places, error) && rf_paged_check(&self->inboxes, error) &&
           (!self->end_shifts || rf_paged_check(self->end_shifts, error));
}

/*
 * Collective. When nothing moves, wrong matches have made a cycle, in which some step must have
 * ended before its partner began. Such steps then keep their measured waits. The standstill is the
 * same at any process count, and so is what gives way.
 */
static bool run_rounds(propagator *self, rf_error *error)
{
    enum { IS_BUSY, HAS_STEPS, HAS_FAILED };
    const rf_comm *comm = self->graph->comm;

    for (int rounds = MIN_ROUNDS_PER_CHECK;;) {
        for (int i = 0; i < rounds; i++) {
            run_round(self);
        }
        bool ok = check(self, error);
        int64_t states[] = {self->ready_count > 0 || self->open_gates.length > 0,
                            self->done_count < self->own_count,
                            !ok || !rf_stop_may_continue(error)};

        rf_comm_max(comm, states, RF_COUNT_OF(states));
        if (states[HAS_FAILED] || !states[HAS_STEPS]) {
            return rf_comm_agree(comm, ok, error);
        }
        if (!states[IS_BUSY] && !rf_comm_any(comm, let_go(self, RF_STEP_IS_SUSPECT))) {
            let_go(self, 0);
        }
        rounds = states[IS_BUSY] ? RF_MIN(rounds + 1, MAX_ROUNDS_PER_CHECK) : MIN_ROUNDS_PER_CHECK;
    }
}

/* Collective. */
static uint64_t find_origin(const rf_graph *graph)
{
    int64_t half = INT64_MAX; /* half a time fits, whatever the input */

    for (size_t i = graph->own_first; i < graph->own_end; i++) {
        const rf_location_index *index = rf_graph_index_of(graph, i);

        half = index->has_events ? RF_MIN(half, (int64_t)(index->first_time / 2)) : half;
    }
    rf_comm_min(graph->comm, &half, 1);
    return 2 * (uint64_t)half;
}

bool rf_propagate(rf_graph *graph, rf_segments *segments, rf_paged *shifts, rf_propagation *result,
                  rf_error *error)
{
    size_t width = segments->lanes->count;
    size_t count = graph->own_end - graph->own_first;
    propagator self = {
        .graph = graph,
        .segments = segments,
        .end_shifts = shifts,
        .result = result,
        .width = width,
        .origin = find_origin(graph),
        .runners = rf_allocate_zeroed(count, sizeof(runner)),
        .shifts = rf_allocate_zeroed(count, width * sizeof(double)),
        .ready = rf_allocate(count, sizeof(uint32_t)),
        .own_count = count,
        .places = rf_graph_create_array(graph, sizeof(uint32_t), PLACE_MEMORY),
        .inboxes = rf_paged_create(sizeof(inbox) + (width + 1) * sizeof(double), INBOX_PAGE_BITS, 0,
                                   INBOX_MEMORY),
        .mail = rf_alltoallv_create(graph->comm),
    };

    *result = (rf_propagation){rf_allocate_zeroed(count, width * sizeof(double))};
    rf_paged_start_zeroed(&self.places, graph->steps.count + graph->gates.count);
    for (size_t own = 0; own < count; own++) {
        self.runners[own].segment = rf_segments_start(segments, own);
        make_ready(&self, own, false);
    }
    bool ok = run_rounds(&self, error);

    free(self.runners);
    free(self.shifts);
    free(self.ready);
    rf_paged_release(&self.places);
    rf_paged_release(&self.inboxes);
    rf_buffer_release(&self.open_gates);
    rf_alltoallv_release(&self.mail);
    return ok;
}
