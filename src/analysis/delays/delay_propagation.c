/*
 * A wait's cost is its own length and its "loads": what later waits of each family passed on to it.
 * The causer shares that cost among the nodes on which it spent longer than the waiter, and its own
 * waits in the interval, whose loads grow in turn.
 *
 * Each location goes backwards through its waits as far as their loads are complete, so messages
 * between processes are needed only where a chain of waits crosses from one to another, and all
 * chains share their rounds. All sums are of integers, so the order of arrival does not matter.
 */
#include "analysis/delays/delay_graph.h"
#include "analysis/waits/time_log.h"
#include "comm/alltoallv.h"

enum { WAITS_PER_ROUND = 1 << 15, BYTES_PER_ROUND = 1 << 18, ROUNDS_PER_CHECK = 64 };

enum { CHANGE_PAGE_BITS = 8, CHANGE_MEMORY = 4 << 20 };

enum { ROW_CACHE_BITS = 18 };

/* A rate is the load that each tick of waiting gets, in nanoseconds times this. It wraps. */
#define RATE_UNIT 0x1p48

typedef __uint128_t rate;

/* A charge's rate starts at its last wait, and is taken back at the one before its first. */
typedef struct __attribute__((packed)) {
    rate amount;
    uint32_t family;
    uint32_t next; /* plus one, or 0 */
} rate_change;

typedef struct {
    uint32_t causer;
    uint32_t charge;
    uint32_t family;
    uint32_t load_count;
    uint32_t line_count;
    uint32_t node; /* the waiting call's shared one, in case the cause lies outside all calls */
    double nanoseconds;
} cost_header;

typedef struct {
    uint64_t family;
    double nanoseconds;
} load;

/* A wait on its way to the causer. */
typedef struct {
    cost_header header;
    const load *loads;
    const rf_time_log_line *lines; /* the waiter's profile */
} cost;

/* A row of some location's costs, in a cache that spares the search in its map. */
typedef struct {
    uint32_t tag; /* the key's high bits plus one, or 0 */
    uint32_t row;
} cached_row;

typedef struct {
    uint32_t waits_left;
    bool is_queued;
    uint32_t rated; /* a bit for each family whose rate is not 0 */
    rate rates[RF_DELAY_FAMILY_COUNT];
} progress;

typedef struct {
    rf_delay_graph *graph;
    size_t own_first;
    size_t own_count;
    progress *locations;
    uint32_t *queue; /* a ring of the locations that may be able to go on */
    size_t queue_first;
    size_t queue_count;

    rf_paged changes;
    uint32_t unused_change; /* plus one, or 0 */

    rf_time_log_line *waiter_lines;
    rf_time_log_line *causer_lines;
    uint64_t *waiter_ticks; /* by shared node; all zeros between uses */
    cached_row *row_cache;
    uint32_t *rows; /* these two by causer line */
    double *shares;

    rf_alltoallv alltoallv;
    size_t sent_bytes; /* in this round */
} propagator;

static void enqueue(propagator *self, size_t own)
{
    if (!self->locations[own].is_queued) {
        self->locations[own].is_queued = true;
        self->queue[(self->queue_first + self->queue_count++) % self->own_count] = (uint32_t)own;
    }
}

static size_t read_profile(propagator *self, uint64_t at, rf_time_log_line *lines)
{
    rf_paged *profiles = &self->graph->profiles;
    uint64_t length = rf_time_log_take(profiles, &at);
    size_t node_count = self->graph->nodes->count;
    size_t count = rf_time_log_read(profiles, &at, at + length, lines, node_count);

    /* Only a failed scratch file gives such a node, and the analysis then fails. */
    for (size_t i = 0; i < count; i++) {
        if (lines[i].node >= node_count) {
            return 0;
        }
    }
    return count;
}

/* Leaves in `causer_lines` by how much the causer exceeds the waiter, and returns their number. */
static size_t find_excess(propagator *self, uint64_t profile, const cost *waited)
{
    size_t count = read_profile(self, profile, self->causer_lines);
    size_t kept = 0;

    for (size_t i = 0; i < waited->header.line_count; i++) {
        self->waiter_ticks[waited->lines[i].node] = waited->lines[i].ticks;
    }
    for (size_t i = 0; i < count; i++) {
        rf_time_log_line line = self->causer_lines[i];
        uint64_t other = self->waiter_ticks[line.node];

        self->causer_lines[kept] = (rf_time_log_line){line.node, line.ticks - other};
        kept += line.ticks > other;
    }
    for (size_t i = 0; i < waited->header.line_count; i++) {
        self->waiter_ticks[waited->lines[i].node] = 0;
    }
    return kept;
}

/* Idle threads are no waiting, so nothing is said of what is left of their cost. */
static void leave_unattributed(propagator *self, size_t own, uint32_t node, const cost *waited,
                               double share)
{
    rf_delay_costs *costs = &self->graph->costs[own];
    double sum = waited->header.nanoseconds;

    for (size_t i = 0; i < waited->header.load_count; i++) {
        sum += waited->loads[i].family == RF_DELAY_OMP_IDLE ? 0 : waited->loads[i].nanoseconds;
    }
    node = node != RF_NONE ? node : self->graph->nodes->own[waited->header.node];
    rf_delay_graph_add_cost(costs, rf_delay_graph_cost_row(costs, node), RF_WAIT_UNATTRIBUTED,
                            share * sum);
}

static void change_rate(propagator *self, size_t own, uint32_t wait_index, uint64_t family,
                        rate amount)
{
    rf_delay_wait *wait = rf_paged_lists_change(&self->graph->waits, own, wait_index);
    uint32_t place = self->unused_change;
    rate_change *change;

    if (place == 0) {
        change = rf_paged_append(&self->changes);
        place = (uint32_t)self->changes.count;
    } else {
        change = rf_paged_change(&self->changes, place - 1);
        self->unused_change = change->next;
    }
    *change = (rate_change){amount, (uint32_t)family, wait->rate_changes};
    wait->rate_changes = place;
}

static void add_rate(propagator *self, size_t own, const rf_delay_charge *charge, load part,
                     double sum)
{
    rate amount = (rate)(RF_MIN(part.nanoseconds, 0x1p62) / sum * RATE_UNIT);

    change_rate(self, own, charge->end_wait - 1, part.family, amount);
    if (charge->first_wait > 0) {
        change_rate(self, own, charge->first_wait - 1, part.family, -amount);
    }
}

static void pass_on(propagator *self, size_t own, const rf_delay_charge *charge, const cost *waited,
                    double sum)
{
    load direct = {waited->header.family, waited->header.nanoseconds};
    const rf_delay_wait *known = rf_paged_lists_get(&self->graph->waits, own, charge->end_wait - 1);

    /* A cycle was broken there. */
    if (known->open_charges == 0) {
        leave_unattributed(self, own, charge->node, waited, (double)charge->waited / sum);
        return;
    }
    for (size_t i = 0; i < waited->header.load_count; i++) {
        if (waited->loads[i].family == direct.family) {
            direct.nanoseconds += waited->loads[i].nanoseconds;
        } else {
            add_rate(self, own, charge, waited->loads[i], sum);
        }
    }
    add_rate(self, own, charge, direct, sum);
    rf_delay_wait *last = rf_paged_lists_change(&self->graph->waits, own, charge->end_wait - 1);

    if (--last->open_charges == 0 && charge->end_wait == self->locations[own].waits_left) {
        enqueue(self, own);
    }
}

static uint32_t find_row(propagator *self, size_t own, uint32_t shared_node)
{
    const rf_node_ids *nodes = self->graph->nodes;
    uint64_t key = own * nodes->count + shared_node;
    cached_row *known = &self->row_cache[key & ((1U << ROW_CACHE_BITS) - 1)];
    uint32_t tag = (uint32_t)(key >> ROW_CACHE_BITS) + 1;

    if (known->tag != tag) {
        *known = (cached_row){
            tag, rf_delay_graph_cost_row(&self->graph->costs[own], nodes->own[shared_node])};
    }
    return known->row;
}

/* A hot loop, over the first `count` of the rows and shares. */
static void share_out(const propagator *self, size_t own, size_t count, rf_wait_kind kind,
                      double nanoseconds)
{
    uint64_t *column =
        count > 0 ? rf_delay_graph_cost_column(&self->graph->costs[own], kind) : NULL;

    for (size_t i = 0; i < count; i++) {
        column[self->rows[i]] += rf_delay_graph_round(self->shares[i] * nanoseconds);
    }
}

/* On the causer's process. */
static void settle(propagator *self, const cost *waited)
{
    rf_delay_graph *graph = self->graph;
    size_t own = waited->header.causer - self->own_first;
    rf_delay_charge charge =
        *(const rf_delay_charge *)rf_paged_lists_get(&graph->charges, own, waited->header.charge);
    size_t count = find_excess(self, charge.profile, waited);
    uint64_t sum = charge.waited;

    for (size_t i = 0; i < count; i++) {
        sum += self->causer_lines[i].ticks;
    }
    for (size_t i = 0; i < count; i++) {
        self->rows[i] = find_row(self, own, self->causer_lines[i].node);
        self->shares[i] = (double)(int64_t)self->causer_lines[i].ticks / (double)sum;
    }
    share_out(self, own, count, rf_delay_kind(waited->header.family, false),
              waited->header.nanoseconds);
    for (size_t i = 0; i < waited->header.load_count; i++) {
        load part = waited->loads[i];

        share_out(self, own, count, rf_delay_kind((rf_delay_family)part.family, true),
                  part.nanoseconds);
    }
    if (charge.waited > 0) {
        pass_on(self, own, &charge, waited, (double)sum);
    } else if (sum == 0) {
        leave_unattributed(self, own, charge.node, waited, 1);
    }
}

static void apply_changes(propagator *self, progress *state, uint32_t place)
{
    while (place > 0 && self->changes.fault.status == RF_OK) {
        rate_change *change = rf_paged_change(&self->changes, place - 1);
        uint32_t next = change->next;
        uint32_t bit = 1U << change->family;

        state->rates[change->family] += change->amount;
        state->rated = state->rates[change->family] != 0 ? state->rated | bit : state->rated & ~bit;
        change->next = self->unused_change;
        self->unused_change = place;
        place = next;
    }
}

/* The last wait of all, in MPI_Finalize, holds up no thread that could have worked. */
static uint32_t find_loads(propagator *self, size_t own, const rf_delay_wait *wait, load *loads)
{
    const progress *state = &self->locations[own];
    bool idles = wait->is_serial && wait->family != RF_DELAY_FINALIZE;
    uint32_t families = state->rated | (uint32_t)idles << RF_DELAY_OMP_IDLE;
    uint32_t count = 0;

    for (; families != 0 && wait->scope != RF_SCOPE_LOCK; families &= families - 1) {
        uint64_t family = (uint64_t)__builtin_ctz(families);
        double per_tick = (double)state->rates[family] / RATE_UNIT;

        if (idles && family == RF_DELAY_OMP_IDLE) {
            per_tick += self->graph->worker_counts[self->own_first + own] *
                        self->graph->nanoseconds_per_tick;
        }
        loads[count] = (load){family, per_tick * (double)wait->ticks};
        count += loads[count].nanoseconds >= 0.5;
    }
    return count;
}

static void post(propagator *self, const cost *waited)
{
    rf_buffer *out =
        &self->alltoallv.to[rf_comm_log_owner(self->graph->comm_log, waited->header.causer)];
    size_t before = out->length;

    rf_buffer_append(out, &waited->header, sizeof waited->header);
    rf_buffer_append(out, waited->loads, waited->header.load_count * sizeof(load));
    rf_buffer_append(out, waited->lines, waited->header.line_count * sizeof(rf_time_log_line));
    self->sent_bytes += out->length - before;
}

static const rf_delay_wait *next_wait(propagator *self, size_t own)
{
    uint32_t left = self->locations[own].waits_left;

    return left > 0 ? rf_paged_lists_get(&self->graph->waits, own, left - 1) : NULL;
}

static void take_next_wait(propagator *self, size_t own)
{
    rf_delay_wait wait = *next_wait(self, own);
    load loads[RF_DELAY_FAMILY_COUNT];

    self->locations[own].waits_left--;
    apply_changes(self, &self->locations[own], wait.rate_changes);
    cost waited = {
        {wait.causer, wait.charge, wait.family, find_loads(self, own, &wait, loads),
         (uint32_t)read_profile(self, wait.profile, self->waiter_lines),
         self->graph->nodes->shared[wait.node],
         (double)wait.ticks * self->graph->nanoseconds_per_tick},
        loads,
        self->waiter_lines,
    };

    if (wait.causer == RF_NONE) {
        leave_unattributed(self, own, wait.node, &waited, 1);
    } else if (rf_comm_log_has(self->graph->comm_log, wait.causer)) {
        settle(self, &waited);
    } else {
        post(self, &waited);
    }
}

/* Stops early, so that other processes have work and the buffers stay small. */
static void work(propagator *self)
{
    for (size_t done = 0;
         self->queue_count > 0 && done < WAITS_PER_ROUND && self->sent_bytes < BYTES_PER_ROUND;
         done++) {
        size_t own = self->queue[self->queue_first];
        const rf_delay_wait *wait = next_wait(self, own);

        if (wait && wait->open_charges == 0) {
            take_next_wait(self, own);
        } else {
            self->locations[own].is_queued = false;
            self->queue_first = (self->queue_first + 1) % self->own_count;
            self->queue_count--;
        }
    }
}

/* Collective. */
static void exchange(propagator *self)
{
    rf_span arrived = rf_alltoallv_exchange(&self->alltoallv);

    self->sent_bytes = 0;
    for (const char *at = arrived.start; at < arrived.start + arrived.length;) {
        cost waited = {*(const cost_header *)at, (const load *)(at + sizeof(cost_header))};

        waited.lines = (const rf_time_log_line *)(waited.loads + waited.header.load_count);
        at = (const char *)(waited.lines + waited.header.line_count);
        settle(self, &waited);
    }
}

/* Half the end of the wait that a location is stuck at, so that it fits; -1 if it has finished. */
static int64_t stuck_at(propagator *self, size_t own)
{
    const rf_delay_wait *wait = next_wait(self, own);

    return wait ? (int64_t)(wait->end / 2) : -1;
}

/*
 * Collective. Wrongly matched calls can wait for each other in a circle. Then the latest wait goes
 * on without the loads that it lacks. False if all have finished.
 */
static bool break_cycle(propagator *self)
{
    int64_t latest = -1;

    for (size_t i = 0; i < self->own_count; i++) {
        int64_t end = stuck_at(self, i);

        latest = RF_MAX(latest, end);
    }
    rf_comm_max(self->graph->comm_log->comm, &latest, 1);
    for (size_t i = 0; latest >= 0 && i < self->own_count; i++) {
        if (stuck_at(self, i) == latest) {
            rf_delay_wait *wait =
                rf_paged_lists_change(&self->graph->waits, i, self->locations[i].waits_left - 1);

            wait->open_charges = 0;
            enqueue(self, i);
        }
    }
    return latest >= 0;
}

/* Collective. */
static bool agree(const propagator *self, rf_error *error)
{
    return rf_comm_agree(self->graph->comm_log->comm, rf_paged_check(&self->changes, error),
                         error) &&
           rf_delay_graph_agree(self->graph, error);
}

bool rf_delay_propagation_run(rf_delay_graph *graph, rf_error *error)
{
    const rf_comm *comm = graph->comm_log->comm;
    size_t own_count = graph->waits.list_count;
    size_t node_count = graph->nodes->count;
    propagator self = {
        .graph = graph,
        .own_first = graph->trace->own_first,
        .own_count = own_count,
        .locations = rf_allocate_zeroed(own_count, sizeof(progress)),
        .queue = rf_allocate(own_count, sizeof(uint32_t)),
        .changes = rf_paged_create(sizeof(rate_change), CHANGE_PAGE_BITS, 0, CHANGE_MEMORY),
        .waiter_lines = rf_allocate(node_count, sizeof(rf_time_log_line)),
        .causer_lines = rf_allocate(node_count, sizeof(rf_time_log_line)),
        .waiter_ticks = rf_allocate_zeroed(node_count, sizeof(uint64_t)),
        .row_cache = rf_allocate_zeroed(1 << ROW_CACHE_BITS, sizeof(cached_row)),
        .rows = rf_allocate(node_count, sizeof(uint32_t)),
        .shares = rf_allocate(node_count, sizeof(double)),
        .alltoallv = rf_alltoallv_create(comm),
    };
    bool ok = true;

    for (size_t i = own_count; i-- > 0;) {
        self.locations[i].waits_left = graph->waits.lists[i].count;
        enqueue(&self, i);
    }
    for (size_t round = 1; ok && (rf_comm_any(comm, self.queue_count > 0) || break_cycle(&self));
         round++) {
        work(&self);
        exchange(&self);
        ok = round % ROUNDS_PER_CHECK != 0 || agree(&self, error);
    }
    ok = ok && agree(&self, error);
    free(self.locations);
    free(self.queue);
    rf_paged_release(&self.changes);
    free(self.waiter_lines);
    free(self.causer_lines);
    free(self.waiter_ticks);
    free(self.row_cache);
    free(self.rows);
    free(self.shares);
    rf_alltoallv_release(&self.alltoallv);
    return ok;
}
