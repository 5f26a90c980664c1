#include "analysis/waits/tally.h"

#include "analysis/messages/mpi_calls.h"
#include "analysis/waits/thread_waits.h"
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
    uint64_t longest_ticks; /* of one call; 0 for what is not waiting */
    uint64_t longest_enter;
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

static rf_wait_kind kind_of_wait(const rf_comm_entry *entry)
{
    static const rf_wait_kind by_pattern[] = {
        [RF_PATTERN_BARRIER] = RF_WAIT_AT_BARRIER,
        [RF_PATTERN_NXN] = RF_WAIT_AT_NXN,
        [RF_PATTERN_ONE_TO_ALL] = RF_WAIT_LATE_BROADCAST,
        [RF_PATTERN_ALL_TO_ONE] = RF_WAIT_EARLY_REDUCE,
        [RF_PATTERN_SCAN] = RF_WAIT_EARLY_SCAN,
        [RF_PATTERN_FINALIZE] = RF_WAIT_AT_FINALIZE,
        [RF_PATTERN_ALLTOALLV] = RF_WAIT_AT_ALLTOALLV,
        [RF_PATTERN_WINDOW_CREATE] = RF_WAIT_RMA_CREATE,
        [RF_PATTERN_FENCE] = RF_WAIT_RMA_FENCE,
        [RF_PATTERN_WINDOW_FREE] = RF_WAIT_RMA_FREE,
        [RF_PATTERN_ACCESS] = RF_WAIT_RMA_LATE_POST,
        [RF_PATTERN_LOCK] = RF_WAIT_RMA_LOCK,
    };

    switch (entry->kind) {
    case RF_ENTRY_RECEIVE:
    case RF_ENTRY_PROBE:
        return RF_WAIT_LATE_SENDER;
    case RF_ENTRY_SEND:
    case RF_ENTRY_SEND_COMPLETE:
        return RF_WAIT_LATE_RECEIVER;
    case RF_ENTRY_COLLECTIVE_COMPLETE:
        return RF_WAIT_NONBLOCKING;
    case RF_ENTRY_WIN_WAIT:
        return RF_WAIT_RMA_EARLY_WAIT;
    case RF_ENTRY_WIN_TRANSFER:
        return entry->pattern == RF_PATTERN_LOCK ? RF_WAIT_RMA_TRANSFER_LOCK
                                                 : RF_WAIT_RMA_TRANSFER_LATE_POST;
    default:
        return by_pattern[entry->pattern];
    }
}

static uint64_t end_of_call(const rf_comm_entry *entry)
{
    return entry->kind == RF_ENTRY_COLLECTIVE ? entry->time : entry->leave;
}

/* The longer wait counts, but a late sender goes before any late receiver. */
static bool outranks(rf_wait_kind kind, uint64_t ticks, const rf_call_wait *wait)
{
    if (wait->ticks > 0 && kind != wait->kind && rf_wait_is(kind, RF_IN_MESSAGE) &&
        rf_wait_is(wait->kind, RF_IN_MESSAGE)) {
        return kind == RF_WAIT_LATE_SENDER;
    }
    return ticks > wait->ticks;
}

void rf_tally_include(rf_call_wait *wait, const rf_comm_entry *entry)
{
    if (!(entry->flags & RF_HAS_PARTNER) || entry->role == RF_CALL_TEST ||
        entry->kind == RF_ENTRY_WIN_DATA) {
        return;
    }
    if (rf_comm_log_is_of_threads(entry->kind)) {
        *wait = rf_thread_waits_of(entry);
        return;
    }
    uint64_t ticks =
        rf_comm_log_ticks(entry->enter, RF_MIN(entry->partner_enter, end_of_call(entry)));
    rf_wait_kind kind = kind_of_wait(entry);

    if (ticks > 0 && outranks(kind, ticks, wait)) {
        wait->ticks = ticks;
        wait->kind = kind;
        wait->entry = *entry;
    }
}

static void merge_row(tally_row *row, const tally_row *more)
{
    row->ticks += more->ticks;
    if (more->longest_ticks > row->longest_ticks) {
        row->longest_ticks = more->longest_ticks;
        row->longest_enter = more->longest_enter;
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
        merge_row(&self->rows[row], &more);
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

/* `transferred` is when the last one-sided transfer that the call waited for ended. */
static void add_wait(tally *self, const rf_call_wait *wait, uint64_t transferred)
{
    const rf_comm_entry *entry = &wait->entry;
    /* A barrier's wait may include earlier pauses between tasks, which did not begin at `enter`. */
    uint64_t unbroken = RF_MIN(wait->ticks, rf_comm_log_ticks(entry->enter, entry->partner_enter));
    uint32_t row = add(self, (tally_row){wait->kind, entry->node, entry->partner, wait->ticks,
                                         unbroken, entry->enter});

    if (wait->kind == RF_WAIT_LATE_SENDER) {
        self->latest_sent = RF_MAX(self->latest_sent, entry->partner_enter);
        self->recent[self->late_sender_count++ % REMEMBERED_LATE_SENDERS] =
            (late_sender){entry->partner_enter, self->latest_sent, row, wait->ticks};
    } else if (wait->kind == RF_WAIT_RMA_EARLY_WAIT) {
        uint64_t ticks =
            rf_comm_log_ticks(RF_MAX(entry->enter, transferred), entry->enter + wait->ticks);

        if (ticks > 0) {
            add(self, (tally_row){RF_WAIT_RMA_LATE_COMPLETE, entry->node, entry->partner, ticks});
        }
    } else if (entry->flags & RF_IS_GUESSED && wait->kind != RF_WAIT_AT_FINALIZE) {
        add(self, (tally_row){RF_WAIT_GUESSED, entry->node, entry->partner, wait->ticks});
    }
}

static void add_completion(tally *self, const rf_comm_entry *entry)
{
    uint64_t ticks = rf_comm_log_ticks(RF_MAX(entry->first_end, entry->partner_enter), entry->time);

    if (ticks > 0 && entry->pattern == RF_PATTERN_BARRIER) {
        add(self, (tally_row){RF_WAIT_BARRIER_COMPLETION, entry->node, nobody, ticks});
    } else if (ticks > 0 && entry->pattern == RF_PATTERN_NXN) {
        add(self, (tally_row){RF_WAIT_NXN_COMPLETION, entry->node, nobody, ticks});
    }
}

/* The whole call of an entry that has a gap. The reader may have skipped the missing records. */
static tally_row unexamined_call(const rf_comm_entry *entry, const rf_trace_location *location)
{
    static const rf_wait_kind by_gap[] = {
        [RF_GAP_NO_RECORDS] = RF_WAIT_NO_RECORDS,
        [RF_GAP_UNKNOWN_RECORDS] = RF_WAIT_UNKNOWN_RECORDS,
        [RF_GAP_UNMATCHED] = RF_WAIT_UNMATCHED,
        [RF_GAP_INCOMPLETE] = RF_WAIT_INCOMPLETE,
    };
    bool may_be_skipped = entry->kind == RF_ENTRY_UNRECORDED && location->has_newer_records;

    return (tally_row){may_be_skipped ? RF_WAIT_UNKNOWN_RECORDS : by_gap[entry->gap], entry->node,
                       nobody, rf_comm_log_ticks(entry->enter, end_of_call(entry))};
}

/* What is known of a call whose last entry is still to come. */
typedef struct {
    rf_call_wait wait;
    uint64_t transferred;
    tally_row unexamined;
} open_call;

static void end_call(tally *self, open_call *call)
{
    if (call->wait.ticks > 0) {
        add_wait(self, &call->wait, call->transferred);
    }
    if (call->unexamined.ticks > call->wait.ticks) {
        call->unexamined.ticks -= call->wait.ticks;
        add(self, call->unexamined);
    }
    call->wait.ticks = 0;
    call->transferred = 0;
    call->unexamined.ticks = 0;
}

static void add_entries(tally *self, rf_comm_log *comm_log, size_t location)
{
    open_call call = {0};

    for (uint32_t i = 0; i < rf_comm_log_index_of(comm_log, location)->entry_count; i++) {
        const rf_comm_entry *entry = rf_comm_log_entry(comm_log, location, i);

        if (entry->flags & RF_HAS_PARTNER && entry->node != RF_NONE) {
            rf_tally_include(&call.wait, entry);
            if (entry->kind == RF_ENTRY_RECEIVE) {
                find_wrong_order(self, entry->partner_enter);
            } else if (entry->kind == RF_ENTRY_COLLECTIVE) {
                add_completion(self, entry);
            } else if (entry->kind == RF_ENTRY_WIN_DATA) {
                call.transferred = RF_MAX(call.transferred, entry->partner_enter);
            }
        }
        if (entry->gap != RF_GAP_NONE && rf_mpi_calls_may_wait(entry->role)) {
            call.unexamined = unexamined_call(entry, &comm_log->trace->locations[location]);
        }
        if (entry->flags & RF_ENDS_CALL) {
            end_call(self, &call);
        }
    }
}

static uint64_t site_of(const tally_row *row)
{
    return rf_map_pair(row->kind, row->node);
}

/* By site, then by descending time. */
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
        if (causes > RF_MAX_CAUSES + 1) {
            merge_row(&self->rows[kept - 1], &row);
        } else {
            row.cause = causes > RF_MAX_CAUSES ? nobody : row.cause;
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

void rf_tally_waits(rf_comm_log *comm_log, size_t location, const uint32_t *own_nodes,
                    rf_waits *waits)
{
    const rf_trace *trace = comm_log->trace;
    tally self = {0};

    add_entries(&self, comm_log, location);
    fold_lesser_causes(&self);
    for (size_t i = 0; i < self.row_count; i++) {
        const tally_row *row = &self.rows[i];
        rf_wait wait = {row->kind, row->node, cause_of(trace, own_nodes, row->cause),
                        (double)row->ticks / (double)trace->ticks_per_second};

        if (row->longest_ticks > 0) {
            wait.longest_seconds = (double)row->longest_ticks / (double)trace->ticks_per_second;
            wait.longest_start = rf_trace_seconds(trace, row->longest_enter);
        }
        rf_waits_add(waits, wait);
    }
    rf_map_release(&self.sites);
    rf_map_release(&self.causes);
    rf_map_release(&self.by_site_and_cause);
    free(self.rows);
}
