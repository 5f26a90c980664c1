#include "analysis/waits/thread_waits.h"

#include "analysis/waits/time_log.h"
#include "base/memory.h"
#include "comm/alltoallv.h"

enum { FORK, MANAGEMENT, SERIAL, SUM_COUNT };

/* One location's ticks by node. */
typedef struct {
    uint64_t (*sums)[SUM_COUNT];
    bool *is_used;
    uint32_t *used;
    size_t used_count;
} node_sums;

typedef struct {
    uint32_t main_thread;
    uint32_t node; /* in the tree that all processes share */
    uint64_t ticks;
} serial_time;

rf_call_wait rf_thread_waits_of(const rf_comm_entry *entry)
{
    rf_call_wait wait = {
        rf_comm_log_ticks(entry->enter, RF_MIN(entry->partner_enter, entry->time))};

    wait.entry = *entry;
    switch (entry->kind) {
    case RF_ENTRY_EXPLICIT_BARRIER:
    case RF_ENTRY_IMPLICIT_BARRIER:
        if (wait.ticks == 0) {
            wait.entry.partner = (rf_partner){RF_NONE, 0, RF_NONE};
        }
        wait.ticks += entry->idle_before;
        wait.kind = entry->kind == RF_ENTRY_EXPLICIT_BARRIER ? RF_WAIT_OMP_EXPLICIT_BARRIER
                                                             : RF_WAIT_OMP_IMPLICIT_BARRIER;
        break;
    case RF_ENTRY_CRITICAL:
        wait.kind = RF_WAIT_OMP_CRITICAL;
        break;
    case RF_ENTRY_LOCK_ACQUIRE:
        wait.kind = RF_WAIT_OMP_LOCK;
        break;
    default:
        wait.ticks = 0;
        break;
    }
    return wait;
}

static void mark_workers(const rf_trace *trace, const rf_communicator *team, uint32_t *counts)
{
    for (size_t i = 1; i < team->member_count; i++) {
        uint32_t location = rf_trace_find_location(trace, team->members[i], team->threads[i]);

        if (location != RF_NONE && trace->locations[location].kind == RF_LOCATION_THREAD) {
            counts[location] = RF_NONE;
        }
    }
}

uint32_t *rf_thread_waits_count_workers(const rf_trace *trace)
{
    uint32_t *counts = rf_allocate_zeroed(trace->location_count, sizeof *counts);
    size_t first = 0;

    for (uint32_t id = 0; id < trace->communicator_count; id++) {
        if (rf_comm_log_is_openmp_team(trace, id)) {
            mark_workers(trace, &trace->communicators[id], counts);
        }
    }
    for (size_t i = 0; i < trace->location_count; i++) {
        first = trace->locations[i].rank == trace->locations[first].rank ? first : i;
        if (counts[i] == RF_NONE && trace->locations[first].kind == RF_LOCATION_MAIN) {
            counts[first]++;
        }
    }
    return counts;
}

static void add_ticks(node_sums *self, uint32_t node, size_t sum, uint64_t ticks)
{
    if (node == RF_NONE) {
        return;
    }
    if (!self->is_used[node]) {
        self->is_used[node] = true;
        self->used[self->used_count++] = node;
    }
    self->sums[node][sum] += ticks;
}

static void add_serial(node_sums *self, rf_comm_log *comm_log, uint64_t first, uint64_t end)
{
    while (first < end) {
        rf_time_log_line line = rf_time_log_next(&comm_log->time_log, &first);

        add_ticks(self, line.node, SERIAL, line.ticks);
    }
}

/* Workers are idle only if it was the main thread that forked them. */
static void sum_location(node_sums *self, rf_comm_log *comm_log, size_t location, bool has_workers)
{
    const rf_location_index *index = rf_comm_log_index_of(comm_log, location);
    uint64_t serial_from = index->time_log_first;
    bool has_forked = false;
    size_t depth = 0;

    for (uint32_t i = 0; index->thread_entry_count > 0 && i < index->entry_count; i++) {
        const rf_comm_entry *entry = rf_comm_log_entry(comm_log, location, i);
        bool is_matched = entry->flags & RF_HAS_PARTNER;

        if (entry->kind == RF_ENTRY_TEAM_BEGIN) {
            uint64_t ticks = is_matched ? rf_comm_log_ticks(entry->partner_enter, entry->time) : 0;

            add_ticks(self, entry->node, FORK, ticks);
            add_ticks(self, entry->node, MANAGEMENT, ticks);
            if (depth++ == 0 && has_workers) {
                add_serial(self, comm_log, serial_from, entry->time_log_end);
                has_forked = true;
            }
        } else if (entry->kind == RF_ENTRY_TEAM_END) {
            add_ticks(self, entry->node, MANAGEMENT,
                      is_matched ? rf_comm_log_ticks(entry->time, entry->partner_enter) : 0);
            serial_from = entry->time_log_end;
            depth--;
        }
    }
    if (has_forked && depth == 0) {
        add_serial(self, comm_log, serial_from, index->time_log_end);
    }
}

static void add_wait(const rf_trace *trace, rf_location *location, rf_wait_kind kind, uint32_t node,
                     uint64_t ticks)
{
    if (ticks > 0) {
        rf_waits_add(&location->waits, (rf_wait){kind,
                                                 node,
                                                 {-1, -1, RF_NONE},
                                                 (double)ticks / (double)trace->ticks_per_second});
    }
}

static bool is_of_same_rank(const rf_trace *trace, size_t location, size_t other)
{
    return other < trace->location_count &&
           trace->locations[other].rank == trace->locations[location].rank;
}

/* To each process that has threads of its rank. */
static void post_serial_time(rf_comm_log *comm_log, serial_time time, rf_alltoallv *alltoallv)
{
    for (size_t next = time.main_thread;
         is_of_same_rank(comm_log->trace, time.main_thread, next);) {
        size_t owner = rf_comm_log_owner(comm_log, next);

        rf_buffer_append(&alltoallv->to[owner], &time, sizeof time);
        next = comm_log->bounds[owner + 1];
    }
}

static void add_idle_threads(const rf_trace *trace, rf_span arrived, const uint32_t *workers,
                             const rf_node_ids *nodes, rf_location *locations)
{
    while (arrived.length > 0) {
        serial_time time;

        rf_unpack(&arrived, &time, sizeof time);
        for (size_t i = RF_MAX(time.main_thread, trace->own_first);
             i < trace->own_end && is_of_same_rank(trace, time.main_thread, i); i++) {
            add_wait(trace, &locations[i - trace->own_first], RF_WAIT_OMP_IDLE_THREADS,
                     nodes->own[time.node], workers[i] == RF_NONE ? time.ticks : 0);
        }
    }
}

void rf_thread_waits_add_overheads(rf_comm_log *comm_log, const rf_node_ids *nodes,
                                   rf_location *locations)
{
    const rf_trace *trace = comm_log->trace;
    uint32_t *workers = rf_thread_waits_count_workers(trace);
    rf_alltoallv alltoallv = rf_alltoallv_create(comm_log->comm);
    node_sums self = {rf_allocate_zeroed(nodes->count, sizeof *self.sums),
                      rf_allocate_zeroed(nodes->count, sizeof(bool)),
                      rf_allocate(nodes->count, sizeof(uint32_t))};

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_location *location = &locations[i - trace->own_first];

        sum_location(&self, comm_log, i, workers[i] != 0 && workers[i] != RF_NONE);
        while (self.used_count > 0) {
            uint32_t node = self.used[--self.used_count];
            uint64_t *sums = self.sums[node];

            add_wait(trace, location, RF_WAIT_OMP_FORK, node, sums[FORK]);
            add_wait(trace, location, RF_WAIT_OMP_MANAGEMENT, node, sums[MANAGEMENT]);
            if (sums[SERIAL] > 0) {
                post_serial_time(comm_log,
                                 (serial_time){(uint32_t)i, nodes->shared[node], sums[SERIAL]},
                                 &alltoallv);
            }
            memset(sums, 0, sizeof *self.sums);
            self.is_used[node] = false;
        }
    }
    add_idle_threads(trace, rf_alltoallv_exchange(&alltoallv), workers, nodes, locations);
    rf_alltoallv_release(&alltoallv);
    free(self.sums);
    free(self.is_used);
    free(self.used);
    free(workers);
}
