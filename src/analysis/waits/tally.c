#include "analysis/waits/tally.h"

#include "analysis/mpi_calls.h"
#include "base/memory.h"
#include "base/sort.h"

/* How many late senders a later receive is compared with; as in Scalasca. */
enum { REMEMBERED_LATE_SENDERS = 100 };

static const rf_partner nobody = {RF_NONE, 0, RF_NONE};

typedef struct {
    rf_wait_kind kind;
    uint32_t node;
    rf_partner cause;
    uint64_t ticks;
} tally_row;

typedef struct {
    uint64_t sent;
    uint64_t latest_sent; /* of this one and all before it */
    uint32_t row;         /* RF_NONE once it was found to be out of order */
    uint64_t ticks;
} late_sender;

typedef struct {
    rf_map sites;  /* by kind and node */
    rf_map causes; /* by location and node */
    rf_map by_site_and_cause;
    tally_row *rows;
    size_t row_count;
    size_t row_capacity;

    late_sender recent[REMEMBERED_LATE_SENDERS]; /* a ring */
    size_t late_sender_count;
    uint64_t latest_sent;
} tally;

static uint64_t ticks_from(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

static rf_wait_kind kind_of_wait(const rf_entry *entry)
{
    static const rf_wait_kind by_pattern[] = {
        [RF_PATTERN_BARRIER] = RF_WAIT_AT_BARRIER,
        [RF_PATTERN_NXN] = RF_WAIT_AT_NXN,
        [RF_PATTERN_ONE_TO_ALL] = RF_WAIT_LATE_BROADCAST,
        [RF_PATTERN_ALL_TO_ONE] = RF_WAIT_EARLY_REDUCE,
        [RF_PATTERN_SCAN] = RF_WAIT_EARLY_SCAN,
        [RF_PATTERN_FINALIZE] = RF_WAIT_AT_FINALIZE,
    };

    if (entry->kind == RF_ENTRY_COLLECTIVE) {
        return by_pattern[entry->pattern];
    }
    return entry->kind == RF_ENTRY_RECEIVE ? RF_WAIT_LATE_SENDER : RF_WAIT_LATE_RECEIVER;
}

void rf_call_wait_include(rf_call_wait *wait, const rf_entry *entry)
{
    if (!(entry->flags & RF_HAS_PARTNER) || entry->role == RF_CALL_TEST) {
        return;
    }
    uint64_t end = entry->kind == RF_ENTRY_COLLECTIVE ? entry->time : entry->leave;
    uint64_t ticks = ticks_from(entry->enter, RF_MIN(entry->partner_enter, end));
    rf_wait_kind kind = kind_of_wait(entry);

    /* A late sender goes before any late receiver. */
    if (ticks > 0 &&
        (wait->ticks == 0 || (kind == wait->kind ? ticks > wait->ticks : kind < wait->kind))) {
        wait->ticks = ticks;
        wait->kind = kind;
        wait->entry = *entry;
    }
}

/* Returns the row. */
static uint32_t add(tally *self, tally_row more)
{
    uint32_t site = rf_map_number(&self->sites, rf_map_pair(more.kind, more.node));
    uint32_t cause =
        rf_map_number(&self->causes, rf_map_pair(more.cause.location, more.cause.node));
    uint32_t row = rf_map_number(&self->by_site_and_cause, rf_map_pair(site, cause));

    if (row >= self->row_count) {
        RF_RESERVE(self->rows, self->row_capacity, self->row_count + 1);
        self->rows[self->row_count++] = more;
    } else {
        self->rows[row].ticks += more.ticks;
    }
    return row;
}

/* A message was there all along, while the location waited for one that was sent later. */
static void find_wrong_order(tally *self, uint64_t sent)
{
    size_t count = self->late_sender_count;

    for (size_t age = 1; age <= RF_MIN(count, REMEMBERED_LATE_SENDERS); age++) {
        late_sender *late = &self->recent[(count - age) % REMEMBERED_LATE_SENDERS];

        if (late->latest_sent <= sent) {
            break;
        }
        if (late->row != RF_NONE && late->sent > sent) {
            const tally_row *row = &self->rows[late->row];

            add(self, (tally_row){RF_WAIT_WRONG_ORDER, row->node, row->cause, late->ticks});
            late->row = RF_NONE;
        }
    }
}

static void add_wait(tally *self, const rf_call_wait *wait)
{
    const rf_entry *entry = &wait->entry;
    uint32_t row = add(self, (tally_row){wait->kind, entry->node, entry->partner, wait->ticks});

    if (wait->kind == RF_WAIT_LATE_SENDER) {
        self->latest_sent = RF_MAX(self->latest_sent, entry->partner_enter);
        self->recent[self->late_sender_count++ % REMEMBERED_LATE_SENDERS] =
            (late_sender){entry->partner_enter, self->latest_sent, row, wait->ticks};
    }
}

static void add_completion(tally *self, const rf_entry *entry)
{
    uint64_t ticks = ticks_from(RF_MAX(entry->first_end, entry->partner_enter), entry->time);

    if (ticks > 0 && entry->pattern == RF_PATTERN_BARRIER) {
        add(self, (tally_row){RF_WAIT_BARRIER_COMPLETION, entry->node, nobody, ticks});
    } else if (ticks > 0 && entry->pattern == RF_PATTERN_NXN) {
        add(self, (tally_row){RF_WAIT_NXN_COMPLETION, entry->node, nobody, ticks});
    }
}

static void add_entries(tally *self, rf_journal *journal, size_t location)
{
    rf_call_wait wait = {0};

    for (uint32_t i = 0; i < rf_chapter_of(journal, location)->entry_count; i++) {
        const rf_entry *entry = rf_entry_at(journal, location, i);

        if (entry->flags & RF_HAS_PARTNER && entry->node != RF_NONE) {
            rf_call_wait_include(&wait, entry);
            if (entry->kind == RF_ENTRY_RECEIVE) {
                find_wrong_order(self, entry->partner_enter);
            } else if (entry->kind == RF_ENTRY_COLLECTIVE) {
                add_completion(self, entry);
            }
        }
        if (entry->flags & RF_ENDS_CALL && wait.ticks > 0) {
            add_wait(self, &wait);
            wait.ticks = 0;
        }
    }
}

static uint64_t site_of(const tally_row *row)
{
    return rf_map_pair(row->kind, row->node);
}

/* By site, then by falling time. */
static int compare_rows(const void *first, const void *second)
{
    const tally_row *a = first;
    const tally_row *b = second;

    if (site_of(a) != site_of(b)) {
        return RF_COMPARE(site_of(a), site_of(b));
    }
    if (a->ticks != b->ticks) {
        return RF_COMPARE(b->ticks, a->ticks);
    }
    return RF_COMPARE(rf_map_pair(a->cause.location, a->cause.node),
                      rf_map_pair(b->cause.location, b->cause.node));
}

static void fold_lesser_causes(tally *self)
{
    size_t kept = 0;
    size_t causes = 0;

    rf_sort(self->rows, self->row_count, sizeof *self->rows, compare_rows);
    for (size_t i = 0; i < self->row_count; i++) {
        tally_row row = self->rows[i];

        causes = kept > 0 && site_of(&row) == site_of(&self->rows[kept - 1]) ? causes + 1 : 1;
        if (causes > RF_MOST_CAUSES + 1) {
            self->rows[kept - 1].ticks += row.ticks;
        } else {
            row.cause = causes > RF_MOST_CAUSES ? nobody : row.cause;
            self->rows[kept++] = row;
        }
    }
    self->row_count = kept;
}

static rf_cause cause_of(const rf_trace *trace, const uint32_t *own_nodes, rf_partner partner)
{
    if (partner.location == RF_NONE) {
        return (rf_cause){-1, -1, RF_NONE};
    }
    const rf_trace_location *location = &trace->locations[partner.location];

    return (rf_cause){location->rank, location->thread,
                      partner.node == RF_NONE ? RF_NONE : own_nodes[partner.node]};
}

void rf_tally_waits(rf_journal *journal, size_t location, const uint32_t *own_nodes,
                    rf_waits *waits)
{
    const rf_trace *trace = journal->trace;
    tally self = {0};

    add_entries(&self, journal, location);
    fold_lesser_causes(&self);
    for (size_t i = 0; i < self.row_count; i++) {
        const tally_row *row = &self.rows[i];

        rf_waits_add(waits, (rf_wait){row->kind, row->node, cause_of(trace, own_nodes, row->cause),
                                      (double)row->ticks / (double)trace->ticks_per_second});
    }
    rf_map_release(&self.sites);
    rf_map_release(&self.causes);
    rf_map_release(&self.by_site_and_cause);
    free(self.rows);
}
