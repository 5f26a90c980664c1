/*
 * Forwards, each location goes on until a receive, asks the sender for its corrected time, and
 * jumps ahead if need be. Backwards, each jump is smoothed into a ramp. Even questions to the own
 * process go by mail, so that the rounds are the same at any process count.
 */
#include "analysis/clocks/logical_clock.h"

#include "base/memory.h"
#include "comm/alltoallv.h"

/* The least time that a message takes is 1 us. */
enum { LATENCIES_PER_SECOND = 1000000 };

typedef enum { ASKS_TIME, TELLS_TIME, ALLOWS_MOVE } letter_kind;

typedef struct {
    uint32_t location;
    uint32_t index;
} address;

typedef struct {
    uint64_t time;
    address to;
    address from;
    uint64_t kind;
} letter;

typedef struct {
    uint32_t cursor;
    rf_knot last;
} progress;

typedef struct {
    rf_comm_log *comm_log;
    const rf_trace *trace;
    uint64_t latency;
    progress *locations;
    rf_alltoallv alltoallv;
    bool has_mail;
    letter *questions; /* about entries that have not been reached */
    size_t question_count;
    size_t question_capacity;
} repairer;

static progress *progress_of(const repairer *self, size_t location)
{
    return &self->locations[location - self->trace->own_first];
}

static void post(repairer *self, letter_kind kind, address from, address to, uint64_t time)
{
    letter mail = {time, to, from, kind};

    rf_buffer_append(&self->alltoallv.to[rf_comm_log_owner(self->comm_log, to.location)], &mail,
                     sizeof mail);
    self->has_mail = true;
}

static bool has_sender(const rf_comm_entry *entry, uint32_t location)
{
    return (entry->flags & RF_HAS_PARTNER) && (entry->flags & RF_IS_ANCHOR) &&
           (entry->kind == RF_ENTRY_RECEIVE || entry->kind == RF_ENTRY_COLLECTIVE) &&
           entry->pattern != RF_PATTERN_ALLTOALLV && entry->partner.location != location;
}

static address sender_of(const rf_comm_entry *entry)
{
    return (address){entry->partner.location, entry->partner.index};
}

/* Settles the entry at the cursor, no earlier than `earliest`. */
static void settle(repairer *self, uint32_t location, uint64_t earliest)
{
    progress *state = progress_of(self, location);
    rf_comm_entry *entry = rf_comm_log_entry_to_change(self->comm_log, location, state->cursor);
    uint64_t time = entry->time + rf_retiming_decayed_offset(state->last, entry->time);

    time = RF_MAX(time, earliest);
    entry->offset = time - entry->time;
    entry->latest = 0;
    if (entry->kind == RF_ENTRY_RECEIVE && earliest > 0) {
        post(self, ALLOWS_MOVE, (address){location, state->cursor}, sender_of(entry),
             time - self->latency);
    }
    state->last = (rf_knot){entry->time, entry->offset};
    state->cursor++;
}

static bool is_finished(const repairer *self, size_t location)
{
    return progress_of(self, location)->cursor ==
           rf_comm_log_index_of(self->comm_log, location)->entry_count;
}

static void advance(repairer *self, uint32_t location)
{
    while (!is_finished(self, location)) {
        address at = {location, progress_of(self, location)->cursor};
        const rf_comm_entry *entry = rf_comm_log_entry(self->comm_log, location, at.index);

        if (has_sender(entry, location)) {
            post(self, ASKS_TIME, at, sender_of(entry), 0);
            return;
        }
        settle(self, location, 0);
    }
}

static void answer_questions(repairer *self)
{
    size_t kept = 0;

    for (size_t i = 0; i < self->question_count; i++) {
        letter question = self->questions[i];

        if (question.to.index < progress_of(self, question.to.location)->cursor) {
            const rf_comm_entry *entry =
                rf_comm_log_entry(self->comm_log, question.to.location, question.to.index);

            post(self, TELLS_TIME, question.to, question.from, entry->time + entry->offset);
        } else {
            self->questions[kept++] = question;
        }
    }
    self->question_count = kept;
}

/* Collective. */
static void read_mail(repairer *self)
{
    self->has_mail = false;
    for (rf_span arrived = rf_alltoallv_exchange(&self->alltoallv); arrived.length > 0;) {
        letter mail;

        rf_unpack(&arrived, &mail, sizeof mail);
        if (mail.kind == ASKS_TIME) {
            RF_RESERVE(self->questions, self->question_capacity, self->question_count + 1);
            self->questions[self->question_count++] = mail;
        } else if (mail.kind == ALLOWS_MOVE) {
            rf_comm_log_entry_to_change(self->comm_log, mail.to.location, mail.to.index)->latest =
                mail.time;
        } else if (mail.to.index == progress_of(self, mail.to.location)->cursor) {
            settle(self, mail.to.location, mail.time + self->latency);
            advance(self, mail.to.location);
        }
    }
}

/* Half the time of the entry that a location is stuck at, so that it fits a signed number. */
static int64_t stuck_since(const repairer *self, size_t location)
{
    if (is_finished(self, location)) {
        return INT64_MAX;
    }
    uint32_t cursor = progress_of(self, location)->cursor;

    return (int64_t)RF_MIN(rf_comm_log_entry(self->comm_log, location, cursor)->time / 2,
                           INT64_MAX - 1);
}

/* Collective. Wrongly matched messages can form a cycle; the earliest gives up. False at the end.
 */
static bool break_cycle(repairer *self)
{
    int64_t earliest = INT64_MAX;

    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        int64_t since = stuck_since(self, i);

        earliest = RF_MIN(earliest, since);
    }
    rf_comm_min(self->comm_log->comm, &earliest, 1);
    for (size_t i = self->trace->own_first; earliest < INT64_MAX && i < self->trace->own_end; i++) {
        if (stuck_since(self, i) == earliest) {
            settle(self, (uint32_t)i, 0);
            advance(self, (uint32_t)i);
        }
    }
    return earliest < INT64_MAX;
}

static void go_forwards(repairer *self)
{
    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        advance(self, (uint32_t)i);
    }
    while (rf_comm_any(self->comm_log->comm, self->has_mail) || break_cycle(self)) {
        read_mail(self);
        answer_questions(self);
    }
}

static void go_backwards(rf_comm_log *comm_log, size_t location)
{
    rf_knot next = {UINT64_MAX, 0};

    for (uint32_t i = rf_comm_log_index_of(comm_log, location)->entry_count; i-- > 0;) {
        rf_comm_entry *entry = rf_comm_log_entry_to_change(comm_log, location, i);
        uint64_t ramp = next.offset - RF_MIN((next.time - entry->time) / RF_RAMP, next.offset);

        if (entry->kind == RF_ENTRY_SEND || entry->kind == RF_ENTRY_COLLECTIVE_BEGIN) {
            ramp = RF_MIN(ramp, entry->latest - RF_MIN(entry->time, entry->latest));
        }
        if (entry->flags & RF_IS_ANCHOR) {
            entry->offset = RF_MAX(entry->offset, ramp);
            next = (rf_knot){entry->time, entry->offset};
        }
    }
}

static void add_knots(rf_comm_log *comm_log, size_t location, rf_paged *knots)
{
    for (uint32_t i = 0; i < rf_comm_log_index_of(comm_log, location)->entry_count; i++) {
        const rf_comm_entry *entry = rf_comm_log_entry(comm_log, location, i);

        if (entry->flags & RF_IS_ANCHOR) {
            *(rf_knot *)rf_paged_append(knots) = (rf_knot){entry->time, entry->offset};
        }
    }
}

bool rf_logical_clock_repair(rf_comm_log *comm_log, rf_retiming *retiming, rf_error *error)
{
    const rf_trace *trace = comm_log->trace;
    uint64_t *first_knots = rf_allocate(retiming->own_count + 1, sizeof *first_knots);
    repairer self = {
        .comm_log = comm_log,
        .trace = trace,
        .latency = RF_MAX(trace->ticks_per_second / LATENCIES_PER_SECOND, 1),
        .locations = rf_allocate_zeroed(retiming->own_count, sizeof(progress)),
        .alltoallv = rf_alltoallv_create(comm_log->comm),
    };

    go_forwards(&self);
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        first_knots[i - trace->own_first] = retiming->knots.count;
        go_backwards(comm_log, i);
        add_knots(comm_log, i, &retiming->knots);
    }
    first_knots[retiming->own_count] = retiming->knots.count;
    retiming->first_knots[retiming->repair_count++] = first_knots;
    free(self.locations);
    free(self.questions);
    rf_alltoallv_release(&self.alltoallv);
    return rf_comm_agree(
        comm_log->comm,
        rf_comm_log_check(comm_log, error) && rf_paged_check(&retiming->knots, error), error);
}
