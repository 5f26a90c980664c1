/*
 * An entry knows whom it depends on, but the replay must know who depends on a step. So each
 * dependency goes to the owners of both its ends, a part of the run at a time.
 */
#include "analysis/predict/graph.h"

#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"

enum {
    STEP_MEMORY = 40 << 20,
    EDGE_MEMORY = 8 << 20,
    GATE_MEMORY = 4 << 20,
    MIN_CACHE = 4 << 20,
    MAX_PAGE_BYTES = 32 << 10,
    MIN_PAGE_BITS = 4,
    ENTRIES_PER_PART = 1 << 14,
};

/* What the scan of a location knows of the entries before the next. */
typedef struct {
    uint32_t cursor;
    uint64_t end;
    uint64_t finalize_enter;
    uint8_t kind;
    bool is_unmatched; /* the open call lacks a partner */
} scan;

typedef struct {
    rf_address from;
    rf_address to;
    uint64_t time; /* until which `to` waited for `from`, or 0 if it knows that itself */
} link;

typedef struct {
    rf_graph *graph;
    rf_comm_log *comm_log;
    scan *scans;
    rf_alltoallv links;
} builder;

rf_paged rf_graph_create_array(const rf_graph *graph, size_t item_bytes, size_t bytes)
{
    size_t row_bytes = 2 * (graph->own_end - graph->own_first) * item_bytes;
    unsigned bits = MIN_PAGE_BITS;

    while (item_bytes << (bits + 1) <= MAX_PAGE_BYTES && row_bytes << (bits + 1) <= bytes / 2) {
        bits++;
    }
    size_t cache = RF_MAX(row_bytes << bits, RF_MIN(MIN_CACHE, bytes));

    return rf_paged_create(item_bytes, bits, bytes - RF_MIN(cache, bytes), cache);
}

size_t rf_graph_owner(const rf_graph *graph, rf_address address)
{
    return rf_partition_owner(graph->bounds, rf_comm_size(graph->comm),
                              address.location & ~RF_GATE);
}

static rf_address gate_at(rf_address step)
{
    return (rf_address){step.location | RF_GATE, step.index};
}

static rf_graph_step *step_to_change(rf_graph *graph, rf_address address)
{
    return rf_paged_change(&graph->steps, rf_graph_place(graph, address));
}

static void add_edge(rf_graph *graph, rf_graph_vertex *from, rf_address to)
{
    uint32_t next = RF_LAST_EDGE;

    if (from->out.next != 0) {
        next = (uint32_t)graph->edges.count + RF_FIRST_EDGE;
        *(rf_graph_edge *)rf_paged_append(&graph->edges) = from->out;
    }
    from->out = (rf_graph_edge){to, next};
}

/* A gate is made when it is first named, and waits for the step whose address it has. */
static rf_graph_vertex *vertex_to_change(rf_graph *graph, rf_address address)
{
    rf_graph_step *step = step_to_change(graph, address);

    if (!(address.location & RF_GATE)) {
        return &step->vertex;
    }
    if (step->gate == 0) {
        *(rf_graph_vertex *)rf_paged_append(&graph->gates) = (rf_graph_vertex){1};
        step->gate = (uint32_t)graph->gates.count;
        add_edge(graph, &step->vertex, address);
    }
    return rf_paged_change(&graph->gates, step->gate - 1);
}

static void take_link(rf_graph *graph, const link *dependency)
{
    if (rf_graph_has(graph, dependency->from)) {
        add_edge(graph, vertex_to_change(graph, dependency->from), dependency->to);
    }
    if (rf_graph_has(graph, dependency->to)) {
        vertex_to_change(graph, dependency->to)->in_count++;
        if (dependency->time > 0) {
            rf_graph_step *step = step_to_change(graph, dependency->to);

            step->end = RF_MAX(step->end, dependency->time);
        }
    }
}

static void post_link(builder *self, link dependency)
{
    rf_graph *graph = self->graph;
    size_t own = rf_comm_process(graph->comm);
    size_t from =
        rf_graph_has(graph, dependency.from) ? own : rf_graph_owner(graph, dependency.from);
    size_t to = rf_graph_has(graph, dependency.to) ? own : rf_graph_owner(graph, dependency.to);

    take_link(graph, &dependency);
    if (from != own) {
        rf_buffer_append(&self->links.to[from], &dependency, sizeof dependency);
    }
    if (to != own && to != from) {
        rf_buffer_append(&self->links.to[to], &dependency, sizeof dependency);
    }
}

static bool is_all_to_all(rf_pattern pattern)
{
    return pattern != RF_PATTERN_ONE_TO_ALL && pattern != RF_PATTERN_ALL_TO_ONE &&
           pattern != RF_PATTERN_SCAN;
}

/* A small message is buffered, so its send only seems to have waited for a late receiver. */
static bool depends_on_partner(const rf_comm_entry *entry)
{
    if (entry->kind == RF_ENTRY_SEND || entry->kind == RF_ENTRY_SEND_COMPLETE) {
        return entry->send_mode != RF_SEND_BUFFERED && entry->partner_enter > entry->enter;
    }
    return entry->kind != RF_ENTRY_TEAM_END && entry->kind != RF_ENTRY_WIN_DATA;
}

/* Tests and non-blocking calls do not wait, whatever is missing. */
static bool lacks_partner(const rf_trace *trace, const rf_comm_entry *entry)
{
    if (rf_comm_log_is_team_barrier(entry->kind)) {
        return !(entry->flags & RF_HAS_PARTNER) &&
               trace->communicators[entry->link].member_count > 1;
    }
    return entry->gap != RF_GAP_NONE && rf_mpi_calls_may_wait(entry->role);
}

static uint64_t leave_of(const rf_comm_entry *entry)
{
    return entry->kind == RF_ENTRY_COLLECTIVE || rf_comm_log_is_of_threads(entry->kind)
               ? entry->time
               : entry->leave;
}

/* All members of a collective name the one that came last, whose gate they meet at. */
static void post_meeting(builder *self, rf_address arrival, rf_partner last, uint32_t end)
{
    rf_address gate = gate_at((rf_address){last.location, last.index});

    post_link(self, (link){arrival, gate});
    post_link(self, (link){gate, {arrival.location, end}});
}

static void post_dependency(builder *self, rf_address own, const rf_comm_entry *entry)
{
    if (rf_comm_log_is_team_barrier(entry->kind)) {
        post_meeting(self, own, entry->partner, own.index);
    } else if (entry->kind == RF_ENTRY_COLLECTIVE && is_all_to_all(entry->pattern)) {
        post_meeting(self, (rf_address){own.location, entry->link}, entry->partner, own.index);
    } else {
        post_link(self, (link){{entry->partner.location, entry->partner.index}, own});
    }
}

/* The post knows the operation, and its completion the partner. */
static void post_nonblocking(builder *self, rf_address own, uint32_t end)
{
    const rf_comm_entry *completion = rf_comm_log_entry(self->comm_log, own.location, end);

    if (completion->flags & RF_HAS_PARTNER) {
        post_meeting(self, own, completion->partner, end);
    }
}

/* A worker is idle from the end of one team to the next, and the forker from there to the join. */
static uint64_t begin_of(const builder *self, rf_address own, const rf_comm_entry *entry,
                         uint32_t *flags)
{
    const scan *before = &self->scans[own.location - self->graph->own_first];
    bool is_worker = entry->kind == RF_ENTRY_TEAM_BEGIN && entry->flags & RF_HAS_PARTNER &&
                     entry->partner.location != own.location;

    if (is_worker && own.index == 0) {
        *flags |= RF_STEP_STARTS_THREAD;
        return rf_graph_index_of(self->graph, own.location)->first_time;
    }
    if ((is_worker || entry->kind == RF_ENTRY_JOIN) && before->kind == RF_ENTRY_TEAM_END) {
        return before->end;
    }
    return RF_MAX(entry->enter, before->end);
}

static uint32_t flags_of(const rf_comm_entry *entry)
{
    bool is_lock = entry->kind == RF_ENTRY_CRITICAL || entry->kind == RF_ENTRY_LOCK_ACQUIRE;
    bool has_record = entry->flags & RF_IS_ANCHOR &&
                      (entry->kind == RF_ENTRY_RECEIVE || entry->kind == RF_ENTRY_COLLECTIVE);

    return (entry->flags & RF_ENDS_CALL ? RF_STEP_ENDS_CALL : 0) | (is_lock ? RF_STEP_IS_LOCK : 0) |
           (has_record ? RF_STEP_HAS_RECORD : 0);
}

static void add_step(builder *self, rf_address own)
{
    scan *state = &self->scans[own.location - self->graph->own_first];
    const rf_comm_entry *entry = rf_comm_log_entry(self->comm_log, own.location, own.index);
    uint32_t flags = flags_of(entry);
    uint64_t begin = begin_of(self, own, entry, &flags);
    uint64_t leave = RF_MAX(leave_of(entry), begin);
    uint64_t end = begin;

    if (begin >= state->finalize_enter &&
        own.index <= rf_graph_index_of(self->graph, own.location)->finalize) {
        flags |= RF_STEP_IS_UNTIMED;
    }
    state->is_unmatched |=
        !(flags & RF_STEP_IS_UNTIMED) && lacks_partner(self->comm_log->trace, entry);
    state->kind = entry->kind;
    if (!(entry->flags & RF_HAS_PARTNER)) {
        if (entry->kind == RF_ENTRY_COLLECTIVE_POST && entry->link != RF_NONE &&
            is_all_to_all(entry->pattern)) {
            post_nonblocking(self, own, entry->link);
        }
    } else if (depends_on_partner(entry)) {
        end = RF_MAX(begin, RF_MIN(entry->partner_enter, leave));
        flags |= entry->partner_enter >= leave ? RF_STEP_IS_SUSPECT : 0;
        post_dependency(self, own, entry);
    } else if (entry->kind == RF_ENTRY_TEAM_END && entry->partner.location != own.location &&
               entry->time <= entry->partner_enter) {
        post_link(self, (link){own, {entry->partner.location, entry->partner.index}, entry->time});
    }
    if (flags & RF_STEP_ENDS_CALL && state->is_unmatched) {
        self->graph->unmatched_ticks += leave - end;
        state->is_unmatched = false;
    }
    rf_graph_step *step = step_to_change(self->graph, own);

    *step = (rf_graph_step){begin, RF_MAX(end, step->end), step->vertex, step->gate, flags};
    state->end = end;
}

/* A prefix operation is a chain of gates, each of which lets one member go on. */
static void add_further_dependency(builder *self, const rf_dependency *dependency)
{
    rf_address from = {dependency->from.location, dependency->from.index};
    rf_address to = {dependency->to.location, dependency->to.index};

    if (dependency->is_chained) {
        rf_address gate = gate_at(to);

        post_link(self, (link){gate_at(from), gate});
        post_link(self, (link){gate, {to.location, dependency->end_index}});
    } else {
        post_link(self, (link){from, {to.location, dependency->end_index}});
    }
}

static uint64_t part_of(uint64_t count, int64_t part, int64_t part_count)
{
    return (uint64_t)((__uint128_t)count * (uint64_t)part / (uint64_t)part_count);
}

/* Collective. All locations go on side by side, which keeps their partners' steps in memory. */
static void add_part(builder *self, int64_t part, int64_t part_count)
{
    rf_graph *graph = self->graph;
    rf_paged *further = &self->comm_log->dependencies;

    for (size_t i = graph->own_first; i < graph->own_end; i++) {
        scan *state = &self->scans[i - graph->own_first];
        uint64_t end = part_of(rf_graph_index_of(graph, i)->entry_count, part + 1, part_count);

        for (; state->cursor < end; state->cursor++) {
            add_step(self, (rf_address){(uint32_t)i, state->cursor});
        }
    }
    for (uint64_t i = part_of(further->count, part, part_count);
         i < part_of(further->count, part + 1, part_count); i++) {
        add_further_dependency(self, rf_paged_get(further, i));
    }
    rf_span arrived = rf_alltoallv_exchange(&self->links);

    for (size_t i = 0; i < arrived.length / sizeof(link); i++) {
        take_link(graph, (const link *)arrived.start + i);
    }
}

static scan *start_scans(rf_comm_log *comm_log)
{
    const rf_trace *trace = comm_log->trace;
    scan *scans = rf_allocate_zeroed(trace->own_end - trace->own_first, sizeof *scans);

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        uint32_t finalize = rf_comm_log_index_of(comm_log, i)->finalize;

        scans[i - trace->own_first].finalize_enter =
            finalize == RF_NONE ? UINT64_MAX : rf_comm_log_entry(comm_log, i, finalize)->enter;
    }
    return scans;
}

bool rf_graph_build(rf_graph *graph, rf_comm_log *comm_log, rf_error *error)
{
    const rf_trace *trace = comm_log->trace;
    const rf_comm *comm = comm_log->comm;
    builder self = {graph, comm_log, start_scans(comm_log), rf_alltoallv_create(comm)};
    int64_t part_count = (int64_t)(comm_log->entries.count / ENTRIES_PER_PART + 1);
    bool ok = true;

    *graph = (rf_graph){
        .comm = comm,
        .own_first = trace->own_first,
        .own_end = trace->own_end,
        .bounds = rf_duplicate(comm_log->bounds, rf_comm_size(comm) + 1, sizeof(uint64_t)),
        .location_indexes =
            rf_duplicate(comm_log->location_indexes, trace->own_end - trace->own_first,
                         sizeof(rf_location_index)),
    };
    graph->steps = rf_graph_create_array(graph, sizeof(rf_graph_step), STEP_MEMORY);
    graph->edges = rf_graph_create_array(graph, sizeof(rf_graph_edge), EDGE_MEMORY);
    graph->gates = rf_graph_create_array(graph, sizeof(rf_graph_vertex), GATE_MEMORY);
    rf_paged_start_zeroed(&graph->steps, comm_log->entries.count);
    rf_comm_max(comm, &part_count, 1);
    for (int64_t part = 0; ok && part < part_count; part++) {
        add_part(&self, part, part_count);
        ok = rf_comm_agree(comm, rf_comm_log_check(comm_log, error) && rf_graph_check(graph, error),
                           error);
    }
    rf_alltoallv_release(&self.links);
    free(self.scans);
    return ok;
}

void rf_graph_release(rf_graph *graph)
{
    free(graph->bounds);
    free(graph->location_indexes);
    rf_paged_release(&graph->steps);
    rf_paged_release(&graph->edges);
    rf_paged_release(&graph->gates);
    *graph = (rf_graph){0};
}

bool rf_graph_check(const rf_graph *graph, rf_error *error)
{
    return rf_paged_check(&graph->steps, error) && rf_paged_check(&graph->edges, error) &&
           rf_paged_check(&graph->gates, error) &&
           (graph->edges.count < UINT32_MAX - RF_FIRST_EDGE ||
            rf_fail(error, "a process has over 4 billion dependencies; use more processes"));
}
