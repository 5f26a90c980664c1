/*
 * A waiter's and a causer's interval each run from their previous synchronisation with the other to
 * the enter of the present call. Its profile is the exclusive time by node, less the waits in it.
 * The locations are gone through one by one, so that the time log is read once and in order.
 */
#include "analysis/delays/delay_graph.h"
#include "analysis/delays/sync_points.h"

/* One with whom the open call synchronises. */
typedef struct {
    uint32_t location;
    uint64_t tail;
} partner;

typedef struct {
    rf_delay_graph *graph;
    rf_time_history history;
    rf_sync_points points;
    rf_time_log_line *lines; /* room for a profile, in either form */
    uint32_t *words;
    uint64_t first_init_leave; /* of all ranks */

    /* Of the location. */
    size_t own;
    const rf_location_index *index;
    uint32_t worker_count;
    uint64_t time_log_at;
    bool awaits_init;
    uint64_t waited;
    uint32_t wait_count;
    uint32_t next_wait_index; /* an entry, or RF_NONE */
    uint32_t charge_count;
    uint64_t next_charge_end;
    rf_map due; /* by entry: the first of its charges that have been read */
    size_t fork_depth;
    size_t lock_depth;
    rf_comm_entry last_team_entry; /* a fork or a team's end */
    uint32_t communicator;         /* of the open collective, or RF_NONE */

    partner *partners;
    size_t partner_count;
    size_t partner_capacity;
} scanner;

static void read_time_log(scanner *self, uint64_t end)
{
    rf_time_history_read(&self->history, &self->graph->comm_log->time_log, &self->time_log_at, end);
}

static rf_sync_point point_here(scanner *self, uint32_t node, int64_t tail)
{
    rf_sync_points_prune(&self->points, &self->history);
    return (rf_sync_point){rf_time_history_mark(&self->history), self->waited, self->wait_count,
                           node, tail};
}

/* MPI_Init has no entry, but synchronises all ranks. */
static void advance(scanner *self, uint64_t time_log_end)
{
    const rf_location_index *index = self->index;

    if (self->awaits_init && index->time_log_init <= time_log_end) {
        read_time_log(self, index->time_log_init);
        self->awaits_init = false;
        self->points.all_ranks =
            point_here(self, index->init_node,
                       (int64_t)rf_comm_log_ticks(self->first_init_leave, index->init_leave));
    }
    read_time_log(self, time_log_end);
}

/* Fills `lines`, up to the enter of the entry's call. The history is at the entry's event. */
static size_t profile_since(scanner *self, const rf_sync_point *start, const rf_comm_entry *entry)
{
    int64_t inside = (int64_t)(entry->time - entry->enter);

    rf_time_history_add(&self->history, start->node, start->tail);
    rf_time_history_add(&self->history, entry->node, -inside);
    size_t count = rf_time_history_since(&self->history, start->moment, self->lines);

    rf_time_history_add(&self->history, start->node, -start->tail);
    rf_time_history_add(&self->history, entry->node, inside);
    return count;
}

static uint64_t store_profile(scanner *self, const rf_sync_point *start, const rf_comm_entry *entry)
{
    size_t count = profile_since(self, start, entry);
    uint64_t place = self->graph->profiles.count;
    uint32_t length = 0;

    for (size_t i = 0; i < count; i++) {
        rf_time_log_line line = self->lines[i];

        line.node = self->graph->nodes->shared[line.node];
        length += rf_time_log_encode(self->words + 1 + length, line);
    }
    *self->words = length;
    rf_paged_append_all(&self->graph->profiles, self->words, 1 + length);
    return place;
}

static rf_sync_point start_of_interval(scanner *self, rf_delay_scope scope, uint32_t other,
                                       const rf_comm_entry *entry)
{
    if (scope == RF_SCOPE_LOCK) {
        return self->points.lock;
    }
    return scope == RF_SCOPE_TEAM ? rf_sync_points_with_team(&self->points, entry->link)
                                  : rf_sync_points_with_location(&self->points, other);
}

/* What one call of a message lasts longer than the other belongs to the interval after it. */
static void add_partner(scanner *self, rf_delay_scope scope, uint32_t other, uint64_t other_leave,
                        const rf_comm_entry *entry)
{
    if (scope == RF_SCOPE_MESSAGE || scope == RF_SCOPE_ROOTED) {
        RF_RESERVE(self->partners, self->partner_capacity, self->partner_count + 1);
        self->partners[self->partner_count++] = (partner){
            other, scope == RF_SCOPE_MESSAGE ? rf_comm_log_ticks(other_leave, entry->leave) : 0};
    }
}

/* Bad clocks can end a wait long before its cause, so its charge is put aside until then. */
static void read_charges(scanner *self, uint64_t until, uint32_t index)
{
    rf_paged_lists *charges = &self->graph->charges;

    for (; self->charge_count < charges->lists[self->own].count; self->charge_count++) {
        rf_delay_charge *charge = rf_paged_lists_change(charges, self->own, self->charge_count);
        uint32_t causing = RF_MAX(RF_MIN(charge->index, self->index->entry_count - 1), index);

        if (charge->end > until) {
            self->next_charge_end = charge->end;
            return;
        }
        charge->next = rf_map_get(&self->due, causing);
        rf_map_put(&self->due, causing, self->charge_count);
    }
    self->next_charge_end = UINT64_MAX;
}

/* The members of a collective mostly share one interval of the causer, and so its profile. */
static void take_charges(scanner *self, uint32_t first, const rf_comm_entry *entry)
{
    rf_sync_point stored = {UINT64_MAX};
    uint64_t profile = 0;
    uint32_t with_waits = 0;

    advance(self, entry->time_log_end);
    for (uint32_t id = first, before = RF_NONE; id < before;) {
        rf_delay_charge *charge = rf_paged_lists_change(&self->graph->charges, self->own, id);
        rf_sync_point start = start_of_interval(self, charge->scope, charge->waiter, entry);

        if (start.moment != stored.moment || start.tail != stored.tail) {
            profile = store_profile(self, &start, entry);
            stored = start;
        }
        add_partner(self, charge->scope, charge->waiter, charge->other_leave, entry);
        before = id;
        id = charge->next;
        charge->profile = profile;
        charge->waited = self->waited - start.waited;
        charge->first_wait = start.wait_count;
        charge->end_wait = self->wait_count;
        charge->node = entry->node;
        with_waits += charge->waited > 0;
    }
    if (with_waits > 0) {
        rf_delay_wait *last =
            rf_paged_lists_change(&self->graph->waits, self->own, self->wait_count - 1);

        last->open_charges += with_waits;
    }
}

static void find_next_wait(scanner *self)
{
    rf_paged_lists *waits = &self->graph->waits;
    const rf_delay_wait *next = rf_paged_lists_get(waits, self->own, self->wait_count);

    self->next_wait_index =
        self->wait_count < waits->lists[self->own].count ? next->index : RF_NONE;
}

/* Contention for a lock stays in the profiles, as a cost of the code that takes the lock. */
static void take_wait(scanner *self, const rf_comm_entry *entry)
{
    advance(self, entry->time_log_end);
    rf_delay_wait *wait = rf_paged_lists_change(&self->graph->waits, self->own, self->wait_count++);
    uint64_t profile = 0;

    if (wait->causer != RF_NONE && wait->scope != RF_SCOPE_LOCK) {
        rf_sync_point start = start_of_interval(self, wait->scope, wait->causer, entry);

        profile = store_profile(self, &start, entry);
        add_partner(self, wait->scope, wait->causer, wait->other_leave, entry);
    }
    wait->profile = profile;
    if (wait->scope != RF_SCOPE_LOCK) {
        wait->is_serial = self->worker_count > 0 && self->fork_depth == 0;
        rf_time_history_add(&self->history, wait->node, -(int64_t)wait->ticks);
        self->waited += wait->ticks;
    }
    find_next_wait(self);
}

static void meet_partners(scanner *self, const rf_comm_entry *entry)
{
    uint64_t rest =
        entry->kind == RF_ENTRY_COLLECTIVE ? 0 : rf_comm_log_ticks(entry->time, entry->leave);

    advance(self, entry->time_log_end);
    rf_sync_point point = point_here(self, entry->node, 0);

    for (; self->partner_count > 0; self->partner_count--) {
        partner other = self->partners[self->partner_count - 1];
        uint64_t tail = other.tail;

        /* Two ranks that wait for each other in one call keep the shorter tail. */
        rf_sync_point known = rf_sync_points_with_location(&self->points, other.location);

        point.tail = (int64_t)(tail - rest);
        if (known.moment != point.moment || point.tail < known.tail) {
            rf_sync_points_set_pair(&self->points, other.location, point);
        }
    }
}

static void take_collective(scanner *self, const rf_comm_entry *entry)
{
    bool has_root = entry->pattern == RF_PATTERN_ONE_TO_ALL ||
                    entry->pattern == RF_PATTERN_ALL_TO_ONE || entry->pattern == RF_PATTERN_SCAN;

    if (entry->flags & RF_HAS_PARTNER && !has_root) {
        uint64_t completion =
            rf_comm_log_ticks(RF_MAX(entry->first_end, entry->partner_enter), entry->time);

        advance(self, entry->time_log_end);
        rf_sync_points_set_group(&self->points, self->communicator,
                                 point_here(self, entry->node, (int64_t)completion));
    }
    self->communicator = RF_NONE;
}

static void charge_serial_code(scanner *self, const rf_comm_entry *entry)
{
    size_t count = profile_since(self, &self->points.join, entry);
    rf_delay_costs *costs = &self->graph->costs[self->own];
    double factor = self->worker_count * self->graph->nanoseconds_per_tick;

    for (size_t i = 0; i < count; i++) {
        rf_delay_graph_add_cost(costs, rf_delay_graph_cost_row(costs, self->lines[i].node),
                                rf_delay_kind(RF_DELAY_OMP_IDLE, false),
                                factor * (double)self->lines[i].ticks);
    }
}

/* The time of a fork or a join belongs to the parallel region, though it was spent outside. */
static void move_time(scanner *self, const rf_comm_entry *entry, uint32_t from, uint32_t to)
{
    int64_t ticks = (int64_t)(entry->time - self->last_team_entry.time);

    rf_time_history_add(&self->history, from, -ticks);
    rf_time_history_add(&self->history, to, ticks);
}

static void take_thread_entry(scanner *self, const rf_comm_entry *entry)
{
    const rf_comm_entry *last = &self->last_team_entry;
    bool is_matched = entry->flags & RF_HAS_PARTNER;

    advance(self, entry->time_log_end);
    if (entry->kind == RF_ENTRY_FORK) {
        if (self->fork_depth++ == 0 && self->worker_count > 0) {
            charge_serial_code(self, entry);
        }
    } else if (entry->kind == RF_ENTRY_JOIN && self->fork_depth > 0) {
        if (last->kind == RF_ENTRY_TEAM_END) {
            move_time(self, entry, entry->node, last->node);
        }
        if (--self->fork_depth == 0) {
            self->points.join = point_here(self, RF_NONE, 0);
        }
    } else if (entry->kind == RF_ENTRY_TEAM_BEGIN) {
        uint64_t tail = is_matched ? rf_comm_log_ticks(entry->first_begin, entry->time) : 0;

        if (last->kind == RF_ENTRY_FORK) {
            move_time(self, entry, last->node, entry->node);
        }
        rf_sync_points_set_team(&self->points, entry->link,
                                point_here(self, entry->node, (int64_t)tail));
    } else if (rf_comm_log_is_team_barrier(entry->kind)) {
        rf_sync_points_set_team(&self->points, entry->link, point_here(self, RF_NONE, 0));
    } else if (entry->kind == RF_ENTRY_LOCK_RELEASE) {
        self->lock_depth -= self->lock_depth > 0;
    } else if ((entry->kind == RF_ENTRY_CRITICAL || entry->kind == RF_ENTRY_LOCK_ACQUIRE) &&
               self->lock_depth++ == 0) {
        self->points.lock = point_here(self, RF_NONE, 0);
    }
    self->last_team_entry = *entry;
}

/* A collective's begin and end are one call. */
static void take_entry(scanner *self, uint32_t index, const rf_comm_entry *entry)
{
    bool is_last = index + 1 == self->index->entry_count;

    if (self->next_charge_end <= entry->time || is_last) {
        read_charges(self, is_last ? UINT64_MAX : entry->time, index);
    }
    uint32_t first_charge = self->due.count > 0 ? rf_map_take(&self->due, index) : RF_NONE;

    if (first_charge != RF_NONE) {
        take_charges(self, first_charge, entry);
    }
    if (index == self->next_wait_index) {
        take_wait(self, entry);
    }
    if (entry->kind == RF_ENTRY_COLLECTIVE_BEGIN) {
        self->communicator = entry->envelope.communicator;
        return;
    }
    if (self->partner_count > 0 && entry->flags & RF_ENDS_CALL) {
        meet_partners(self, entry);
    }
    if (entry->kind == RF_ENTRY_COLLECTIVE) {
        take_collective(self, entry);
    } else if (rf_comm_log_is_of_threads(entry->kind)) {
        take_thread_entry(self, entry);
    }
}

static void scan_location(scanner *self, size_t location)
{
    rf_delay_graph *graph = self->graph;
    const rf_location_index *index = rf_comm_log_index_of(graph->comm_log, location);
    uint32_t workers = graph->worker_counts[location];

    self->own = location - graph->trace->own_first;
    self->index = index;
    self->worker_count = workers != RF_NONE && index->thread_entry_count > 0 ? workers : 0;
    self->time_log_at = index->time_log_first;
    self->awaits_init = index->init_leave > 0;
    self->waited = self->next_charge_end = 0;
    self->wait_count = self->charge_count = 0;
    self->fork_depth = self->lock_depth = self->partner_count = 0;
    self->last_team_entry.kind = RF_ENTRY_VOID;
    self->communicator = RF_NONE;
    rf_time_history_clear(&self->history);
    rf_sync_points_clear(&self->points);
    find_next_wait(self);
    for (uint32_t i = 0; i < index->entry_count; i++) {
        take_entry(self, i, rf_comm_log_entry(graph->comm_log, location, i));
    }
    if (self->worker_count > 0 && self->fork_depth == 0) {
        advance(self, index->time_log_end);
        charge_serial_code(self, &(rf_comm_entry){.node = RF_NONE});
    }
}

/* Collective. */
static uint64_t find_first_init_leave(const rf_comm_log *comm_log)
{
    int64_t first = INT64_MAX;

    for (size_t i = comm_log->trace->own_first; i < comm_log->trace->own_end; i++) {
        uint64_t leave = rf_comm_log_index_of(comm_log, i)->init_leave;

        first = leave > 0 && leave < (uint64_t)first ? (int64_t)leave : first;
    }
    rf_comm_min(comm_log->comm, &first, 1);
    return (uint64_t)first;
}

void rf_delay_intervals_find(rf_delay_graph *graph)
{
    size_t node_count = graph->nodes->count;
    scanner self = {
        .graph = graph,
        .history = rf_time_history_create(node_count),
        .points = {.trace = graph->trace},
        .lines = rf_allocate(node_count + 1, sizeof(rf_time_log_line)),
        .words = rf_allocate(1 + RF_LONGEST_LINE * node_count, sizeof(uint32_t)),
        .first_init_leave = find_first_init_leave(graph->comm_log),
    };

    /* The profile at 0 is an empty one. */
    *(uint32_t *)rf_paged_append(&graph->profiles) = 0;
    for (size_t i = graph->trace->own_first; i < graph->trace->own_end; i++) {
        scan_location(&self, i);
    }
    rf_time_history_release(&self.history);
    rf_sync_points_release(&self.points);
    rf_map_release(&self.due);
    free(self.lines);
    free(self.words);
    free(self.partners);
}
