/*
 * The path is walked backwards. The process that has it follows it until it leads to a location of
 * another one, and then hands it over.
 */
#include "analysis/waits/critical_path.h"

#include "analysis/waits/ledger.h"
#include "analysis/waits/tally.h"
#include "base/memory.h"
#include "base/sort.h"

enum { STRETCHES_PER_SUM = 1 << 16, SHARES_PER_BLOCK = 8 };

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

/* Words of the ledger that lie on the path. */
typedef struct {
    uint32_t location;
    uint64_t first;
    uint64_t end;
} stretch;

typedef struct {
    rf_journal *journal;
    stretch *stretches; /* are added up later, when the other processes need not wait for it */
    size_t stretch_count;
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

static uint64_t start_of_stretch(const void *part)
{
    return ((const stretch *)part)->first;
}

static int compare_stretches(const void *a, const void *b)
{
    return RF_COMPARE(start_of_stretch(a), start_of_stretch(b));
}

/* In the order of the ledger, so that each of its pages is read once. */
static void sum_stretches(walker *self)
{
    rf_sort_by_key(self->stretches, self->stretch_count, sizeof(stretch), start_of_stretch,
                   compare_stretches);
    for (size_t i = 0; i < self->stretch_count; i++) {
        stretch part = self->stretches[i];

        while (part.first < part.end) {
            rf_ledger_line line = rf_ledger_next(&self->journal->ledger, &part.first);

            share_of(self, part.location, line.node)->added += line.ticks;
        }
    }
    self->stretch_count = 0;
}

static void add_ledger(walker *self, uint32_t location, uint64_t first, uint64_t end)
{
    if (self->stretch_count == STRETCHES_PER_SUM) {
        sum_stretches(self);
    }
    self->stretches[self->stretch_count++] = (stretch){location, first, end};
}

/* The first entry of the call that has the one at `index`. */
static uint32_t start_of_call(rf_journal *journal, uint32_t location, uint32_t index)
{
    while (index > 0 && !(rf_entry_at(journal, location, index - 1)->flags & RF_ENDS_CALL)) {
        index--;
    }
    return index;
}

/* Goes back, call by call, to the last one that waited. */
static rf_call_wait find_last_wait(rf_journal *journal, position *at)
{
    rf_call_wait wait = {0};

    at->index = start_of_call(journal, at->location, at->index);
    while (at->index > 0 && wait.ticks == 0) {
        uint32_t end = at->index;

        at->index = start_of_call(journal, at->location, end - 1);
        for (uint32_t i = at->index; i < end; i++) {
            rf_call_wait_include(&wait, rf_entry_at(journal, at->location, i));
        }
    }
    return wait;
}

/* The ledger is cut at events, which lie somewhere in their calls; those make up the difference. */
static position walk_location(walker *self, position at)
{
    rf_journal *journal = self->journal;
    const rf_chapter *chapter = rf_chapter_of(journal, at.location);
    uint32_t *lowest = &self->lowest[at.location - journal->trace->own_first];
    uint64_t ledger_end = chapter->ledger_end;

    at.index = RF_MIN(at.index, *lowest);
    if (at.index < chapter->entry_count) {
        const rf_entry *entry = rf_entry_at(journal, at.location, at.index);

        ledger_end = entry->ledger_end;
        share_of(self, at.location, entry->node)->removed += entry->time - entry->enter;
    }
    rf_call_wait wait = find_last_wait(journal, &at);

    *lowest = at.index;
    if (wait.ticks == 0) {
        add_ledger(self, at.location, chapter->ledger_first, ledger_end);
        return (position){RF_NONE, 0};
    }
    share *call = share_of(self, at.location, wait.entry.node);

    call->added += wait.entry.time - wait.entry.enter;
    call->removed += wait.ticks;
    add_ledger(self, at.location, wait.entry.ledger_end, ledger_end);
    return (position){wait.entry.partner.location, wait.entry.partner.index};
}

/* Collective. Where the last rank entered MPI_Finalize; without that, the last event of all. */
static position find_end(rf_journal *journal)
{
    const rf_trace *trace = journal->trace;
    struct candidate {
        uint64_t has_finalize;
        uint64_t time;
        position at;
    } best = {0, 0, {RF_NONE, 0}};
    rf_buffer all = {0};

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_chapter *chapter = rf_chapter_of(journal, i);
        struct candidate own = {false, chapter->last_time, {(uint32_t)i, chapter->entry_count}};

        if (chapter->finalize != RF_NONE) {
            own = (struct candidate){true,
                                     rf_entry_at(journal, i, chapter->finalize)->enter,
                                     {(uint32_t)i, chapter->finalize}};
        }
        if (chapter->ledger_end > chapter->ledger_first) {
            rf_buffer_append(&all, &own, sizeof own);
        }
    }
    rf_comm_gather_to_all(journal->comm, &all);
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
static void hand_over(const rf_journal *journal, position at)
{
    uint64_t token = rf_map_pair(at.location, at.index);

    if (at.location != RF_NONE) {
        rf_comm_pass_token(journal->comm, rf_journal_owner(journal, at.location), token);
        return;
    }
    for (size_t process = 0; process < rf_comm_size(journal->comm); process++) {
        if (process != rf_comm_process(journal->comm)) {
            rf_comm_pass_token(journal->comm, process, token);
        }
    }
}

/* Collective. */
static void take_turns(walker *self, position at)
{
    const rf_journal *journal = self->journal;

    while (at.location != RF_NONE) {
        if (!rf_journal_has(journal, at.location)) {
            uint64_t token = rf_comm_await_token(journal->comm);

            at = (position){(uint32_t)(token >> 32), (uint32_t)token};
            continue;
        }
        while (rf_journal_has(journal, at.location)) {
            at = walk_location(self, at);
        }
        hand_over(journal, at);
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

void rf_find_critical_path(rf_journal *journal, rf_location *locations)
{
    const rf_trace *trace = journal->trace;
    walker self = {
        .journal = journal,
        .stretches = rf_allocate(STRETCHES_PER_SUM, sizeof(stretch)),
        .lowest = rf_allocate_ids(trace->own_end - trace->own_first),
    };

    take_turns(&self, find_end(journal));
    sum_stretches(&self);
    for (size_t i = 0; i < self.block_count; i++) {
        const share_block *block = &self.blocks[i];

        store_shares(trace, block, &locations[block->location - trace->own_first].waits);
    }
    free(self.stretches);
    free(self.lowest);
    free(self.blocks);
    rf_map_release(&self.by_location_and_node);
}
