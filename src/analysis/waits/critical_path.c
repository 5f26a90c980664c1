/*
 * The path is walked backwards. The process that has it follows it until it leads to a location of
 * another one, and then hands it over.
 */
#include "analysis/waits/critical_path.h"

#include "analysis/waits/tally.h"
#include "analysis/waits/time_log.h"
#include "base/memory.h"
#include "base/sort.h"

enum { RANGES_PER_SUM = 1 << 16, SHARES_PER_BLOCK = 8 };

/* At the enter of an entry's call; or, with the index after the last, at the location's end. */
typedef struct {
    uint32_t location; /* RF_NONE once the path has reached the start */
    uint32_t index;
} position;

typedef struct {
    uint64_t added;
    uint64_t removed;
} share;

/* Nodes are numbered as they are first called, so the path tends to visit neighbours together. */
typedef struct {
    uint32_t location;
    uint32_t first_node;
    share shares[SHARES_PER_BLOCK];
} share_block;

/* Words of the time log that lie on the path. */
typedef struct {
    uint32_t location;
    uint64_t first;
    uint64_t end;
} range;

typedef struct {
    rf_comm_log *comm_log;
    range *ranges; /* are added up later, when the other processes need not wait for it */
    size_t range_count;
    uint32_t *lowest; /* by own location: the path never returns above it, whatever the clocks */
    share_block *blocks;
    size_t block_count;
    size_t block_capacity;
    rf_map by_location_and_node;
} walker;

static share *share_of(walker *self, uint32_t location, uint32_t node)
{
    uint32_t first_node = node - node % SHARES_PER_BLOCK;
    uint32_t id = rf_map_number(&self->by_location_and_node, rf_map_pair(location, first_node));

    if (id == self->block_count) {
        RF_RESERVE(self->blocks, self->block_capacity, self->block_count + 1);
        self->blocks[self->block_count++] = (share_block){location, first_node};
    }
    return &self->blocks[id].shares[node - first_node];
}

static uint64_t start_of_range(const void *part)
{
    return ((const range *)part)->first;
}

static int compare_ranges(const void *a, const void *b)
{
    return RF_COMPARE(start_of_range(a), start_of_range(b));
}

/* In the order of the time log, so that each of its pages is read once. */
static void sum_ranges(walker *self)
{
    rf_sort_by_key(self->ranges, self->range_count, sizeof(range), start_of_range, compare_ranges);
    for (size_t i = 0; i < self->range_count; i++) {
        range part = self->ranges[i];

        while (part.first < part.end) {
            rf_time_log_line line = rf_time_log_next(&self->comm_log->time_log, &part.first);

            share_of(self, part.location, line.node)->added += line.ticks;
        }
    }
    self->range_count = 0;
}

static void add_time_log(walker *self, uint32_t location, uint64_t first, uint64_t end)
{
    if (self->range_count == RANGES_PER_SUM) {
        sum_ranges(self);
    }
    self->ranges[self->range_count++] = (range){location, first, end};
}

/* The first entry of the call that has the one at `index`. */
static uint32_t start_of_call(rf_comm_log *comm_log, uint32_t location, uint32_t index)
{
    while (index > 0 && !(rf_comm_log_entry(comm_log, location, index - 1)->flags & RF_ENDS_CALL)) {
        index--;
    }
    return index;
}

/*
 * The path leaves a barrier for the thread that came last, and a team's begin for the fork. It
 * stays with a thread that waits for a lock, or for tasks to be created.
 */
static rf_call_wait move_between_threads(const rf_comm_entry *entry)
{
    rf_call_wait move = {.entry = *entry};

    if (entry->flags & RF_HAS_PARTNER && entry->kind == RF_ENTRY_TEAM_BEGIN) {
        move.kind = RF_WAIT_OMP_FORK;
        move.ticks = 1; /* so that it counts even if the fork took no time */
    } else if (entry->flags & RF_HAS_PARTNER && rf_comm_log_is_team_barrier(entry->kind)) {
        move.ticks = RF_MAX(RF_MIN(entry->partner_enter, entry->time), entry->enter) - entry->enter;
    }
    return move;
}

/* Goes back, call by call, to the last one that waited. */
static rf_call_wait find_last_wait(rf_comm_log *comm_log, position *at)
{
    rf_call_wait wait = {0};

    at->index = start_of_call(comm_log, at->location, at->index);
    while (at->index > 0 && wait.ticks == 0) {
        uint32_t end = at->index;

        at->index = start_of_call(comm_log, at->location, end - 1);
        for (uint32_t i = at->index; i < end; i++) {
            const rf_comm_entry *entry = rf_comm_log_entry(comm_log, at->location, i);

            if (rf_comm_log_is_of_threads(entry->kind)) {
                wait = move_between_threads(entry);
            } else {
                rf_tally_include(&wait, entry);
            }
        }
    }
    return wait;
}

/* The time log is cut at events, which lie somewhere in their calls; those make up the difference.
 */
static position walk_location(walker *self, position at)
{
    rf_comm_log *comm_log = self->comm_log;
    const rf_location_index *location_index = rf_comm_log_index_of(comm_log, at.location);
    uint32_t *lowest = &self->lowest[at.location - comm_log->trace->own_first];
    uint64_t time_log_end = location_index->time_log_end;

    at.index = RF_MIN(at.index, *lowest);
    if (at.index < location_index->entry_count) {
        const rf_comm_entry *entry = rf_comm_log_entry(comm_log, at.location, at.index);

        time_log_end = entry->time_log_end;
        share_of(self, at.location, entry->node)->removed += entry->time - entry->enter;
    }
    rf_call_wait wait = find_last_wait(comm_log, &at);

    *lowest = at.index;
    if (wait.ticks == 0) {
        add_time_log(self, at.location, location_index->time_log_first, time_log_end);
        return (position){RF_NONE, 0};
    }
    share *call = share_of(self, at.location, wait.entry.node);

    if (wait.kind == RF_WAIT_OMP_FORK) {
        call->added += wait.entry.time - RF_MIN(wait.entry.partner_enter, wait.entry.time);
    } else {
        call->added += wait.entry.time - wait.entry.enter;
        call->removed += wait.ticks;
    }
    add_time_log(self, at.location, wait.entry.time_log_end, time_log_end);
    return (position){wait.entry.partner.location, wait.entry.partner.index};
}

/* A runtime may keep its workers until after the program's end. */
static bool is_worker(rf_comm_log *comm_log, size_t location)
{
    return rf_comm_log_index_of(comm_log, location)->entry_count > 0 &&
           rf_comm_log_entry(comm_log, location, 0)->kind == RF_ENTRY_TEAM_BEGIN &&
           comm_log->trace->locations[location].kind != RF_LOCATION_MAIN;
}

/* Collective. Where the last rank entered MPI_Finalize; without that, the last event of all. */
static position find_end(rf_comm_log *comm_log)
{
    const rf_trace *trace = comm_log->trace;
    struct candidate {
        uint64_t has_finalize;
        uint64_t time;
        position at;
    } best = {0, 0, {RF_NONE, 0}};
    rf_buffer all = {0};

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_location_index *location_index = rf_comm_log_index_of(comm_log, i);
        struct candidate own = {
            false, location_index->last_time, {(uint32_t)i, location_index->entry_count}};

        if (location_index->finalize != RF_NONE) {
            own =
                (struct candidate){true,
                                   rf_comm_log_entry(comm_log, i, location_index->finalize)->enter,
                                   {(uint32_t)i, location_index->finalize}};
        }
        if (location_index->time_log_end > location_index->time_log_first &&
            rf_location_kind_is_cpu(trace->locations[i].kind) && !is_worker(comm_log, i)) {
            rf_buffer_append(&all, &own, sizeof own);
        }
    }
    rf_comm_allgather(comm_log->comm, &all);
    for (rf_span rest = rf_buffer_span(&all); rest.length > 0;) {
        struct candidate next;

        rf_unpack(&rest, &next, sizeof next);
        if (next.has_finalize > best.has_finalize ||
            (next.has_finalize == best.has_finalize && next.time > best.time)) {
            best = next;
        }
    }
    rf_buffer_release(&all);
    return best.at;
}

/* The start of the path goes to everybody else, and ends their waiting. */
static void hand_over(const rf_comm_log *comm_log, position at)
{
    uint64_t token = rf_map_pair(at.location, at.index);

    if (at.location != RF_NONE) {
        rf_comm_pass_token(comm_log->comm, rf_comm_log_owner(comm_log, at.location), token);
        return;
    }
    for (size_t process = 0; process < rf_comm_size(comm_log->comm); process++) {
        if (process != rf_comm_process(comm_log->comm)) {
            rf_comm_pass_token(comm_log->comm, process, token);
        }
    }
}

/* Collective. */
static void take_turns(walker *self, position at)
{
    const rf_comm_log *comm_log = self->comm_log;

    while (at.location != RF_NONE) {
        if (!rf_comm_log_has(comm_log, at.location)) {
            uint64_t token = rf_comm_await_token(comm_log->comm);

            at = (position){(uint32_t)(token >> 32), (uint32_t)token};
            continue;
        }
        while (rf_comm_log_has(comm_log, at.location)) {
            at = walk_location(self, at);
        }
        hand_over(comm_log, at);
    }
}

static void store_shares(const rf_trace *trace, const share_block *block, rf_waits *waits)
{
    for (uint32_t i = 0; i < SHARES_PER_BLOCK; i++) {
        uint32_t node = block->first_node + i;
        share part = block->shares[i];

        if (node != RF_NONE && part.added > part.removed) {
            double seconds = (double)(part.added - part.removed) / (double)trace->ticks_per_second;

            rf_waits_add(waits, (rf_wait){RF_WAIT_CRITICAL_PATH, node, {-1, -1, RF_NONE}, seconds});
        }
    }
}

void rf_critical_path_find(rf_comm_log *comm_log, rf_location *locations)
{
    const rf_trace *trace = comm_log->trace;
    walker self = {
        .comm_log = comm_log,
        .ranges = rf_allocate(RANGES_PER_SUM, sizeof(range)),
        .lowest = rf_allocate_ids(trace->own_end - trace->own_first),
    };

    take_turns(&self, find_end(comm_log));
    sum_ranges(&self);
    for (size_t i = 0; i < self.block_count; i++) {
        const share_block *block = &self.blocks[i];

        store_shares(trace, block, &locations[block->location - trace->own_first].waits);
    }
    free(self.ranges);
    free(self.lowest);
    free(self.blocks);
    rf_map_release(&self.by_location_and_node);
}
