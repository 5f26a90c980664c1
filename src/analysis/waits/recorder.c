/*
 * A "slot" is a node's id plus one, and 0 outside all regions. Since a child's id is above its
 * parent's, a call has ended as soon as the slot falls below its own.
 */
#include "analysis/waits/recorder.h"

#include "analysis/mpi_calls.h"
#include "analysis/waits/bookkeeper.h"
#include "base/memory.h"

struct rf_recorder {
    rf_journal *journal;
    uint8_t *roles; /* by region + 1 */
    uint8_t *wishes;
    rf_bookkeeper bookkeeper;
    bool *has_entries; /* by slot */
    size_t slot_capacity;

    size_t location;
    rf_chapter *chapter;
    uint64_t now;
    size_t step; /* of the event that is being recorded */

    uint32_t call_slot; /* of the call whose entries do not know its leave yet, or 0 */
    uint32_t call_first;
    uint32_t guess_slot; /* of a collective call that has had no collective record, or 0 */
    rf_frame guess;
    uint32_t collective_begin; /* an entry, or RF_NONE */
    rf_map requests;           /* the entries that started those still open */
};

rf_recorder *rf_recorder_create(rf_journal *journal)
{
    rf_recorder *recorder = rf_allocate_zeroed(1, sizeof *recorder);
    const rf_regions *regions = &journal->trace->regions;

    recorder->journal = journal;
    recorder->roles = rf_allocate_zeroed(regions->count + 1, sizeof *recorder->roles);
    recorder->wishes = rf_allocate(regions->count, sizeof *recorder->wishes);
    recorder->bookkeeper.ledger = &journal->ledger;
    for (size_t i = 0; i < regions->count; i++) {
        rf_call_role role = rf_call_role_of(&regions->items[i]);

        recorder->roles[i + 1] = (uint8_t)role;
        recorder->wishes[i] = (role != RF_CALL_NOT_MPI ? RF_MARK_LEAVE : 0) |
                              (role >= RF_CALL_BARRIER ? RF_MARK_ENTER : 0);
    }
    return recorder;
}

void rf_recorder_destroy(rf_recorder *recorder)
{
    if (recorder) {
        free(recorder->roles);
        free(recorder->wishes);
        rf_bookkeeper_release(&recorder->bookkeeper);
        free(recorder->has_entries);
        rf_map_release(&recorder->requests);
        free(recorder);
    }
}

const uint8_t *rf_recorder_wishes(const rf_recorder *recorder)
{
    return recorder->wishes;
}

void rf_recorder_begin(rf_recorder *recorder, size_t location)
{
    rf_journal *journal = recorder->journal;

    recorder->location = location;
    recorder->chapter = rf_chapter_of(journal, location);
    *recorder->chapter = (rf_chapter){
        .first_entry = journal->entries.count,
        .finalize = RF_NONE,
        .ledger_first = journal->ledger.count,
    };
    recorder->guess_slot = 0;
    recorder->guess = (rf_frame){0, RF_NONE, RF_NONE};
    recorder->collective_begin = RF_NONE;
    rf_map_release(&recorder->requests);
}

static rf_entry *entry_at(const rf_recorder *self, uint32_t index)
{
    return rf_entry_to_change(self->journal, self->location, index);
}

static uint32_t last_index(const rf_recorder *self)
{
    return self->chapter->entry_count - 1;
}

static void end_call(rf_recorder *self)
{
    if (self->call_slot == 0) {
        return;
    }
    rf_entry *last = entry_at(self, last_index(self));

    last->leave = self->now;
    last->flags |= RF_ENDS_CALL;
    for (uint32_t index = self->call_first; index < last_index(self); index++) {
        entry_at(self, index)->leave = self->now;
    }
    self->call_slot = 0;
}

/* The entry is a call of its own, which takes no time. */
static rf_entry *add_entry(rf_recorder *self, rf_entry_kind kind, const rf_frame *top,
                           uint8_t flags)
{
    rf_journal *journal = self->journal;
    uint64_t ledger_end = rf_bookkeeper_cut(&self->bookkeeper, self->step);

    self->has_entries[top->node + 1] = true;
    if (journal->entries.count % RF_ENTRIES_PER_SAMPLE == 0) {
        RF_RESERVE(journal->sampled_times, journal->sample_capacity, journal->sample_count + 1);
        journal->sampled_times[journal->sample_count++] = self->now;
    }
    rf_entry *entry = rf_paged_append(&journal->entries);

    *entry = (rf_entry){
        .time = self->now,
        .enter = self->now,
        .leave = self->now,
        .ledger_end = ledger_end,
        .node = top->node,
        .link = self->chapter->entry_count++,
        .kind = (uint8_t)kind,
        .flags = flags,
        .role = self->roles[top->region + 1],
    };
    return entry;
}

/* Where MPI calls were filtered out or throttled, nobody knows when they began. */
static rf_entry *add_to_call(rf_recorder *self, rf_entry_kind kind, const rf_frame *top,
                             uint8_t flags)
{
    if (top->node + 1 != self->call_slot) {
        end_call(self);
    }
    if (self->roles[top->region + 1] == RF_CALL_NOT_MPI) {
        return add_entry(self, kind, top, flags | RF_ENDS_CALL);
    }
    if (self->call_slot == 0) {
        self->call_slot = top->node + 1;
        self->call_first = self->chapter->entry_count;
    }
    rf_entry *entry = add_entry(self, kind, top, flags);

    entry->enter = RF_MIN(top->entered, self->now);
    return entry;
}

/* The entry that started the request, or RF_NONE. */
static uint32_t close_request(rf_recorder *self, uint64_t request)
{
    return request == RF_NO_REQUEST ? RF_NONE : rf_map_take(&self->requests, request);
}

static rf_envelope envelope_of(const rf_event *event)
{
    return (rf_envelope){event->message.peer, event->id, event->message.tag};
}

static void record_send(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    rf_entry *entry = add_to_call(self, RF_ENTRY_SEND, top, RF_IS_ANCHOR | RF_STARTS_MESSAGE);

    entry->envelope = envelope_of(event);
    if (event->message.request != RF_NO_REQUEST) {
        entry->link = RF_NONE;
        rf_map_put(&self->requests, event->message.request, last_index(self));
    }
}

static void record_send_complete(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    uint32_t send = close_request(self, event->message.request);

    if (send != RF_NONE && entry_at(self, send)->kind == RF_ENTRY_SEND) {
        add_to_call(self, RF_ENTRY_SEND_COMPLETE, top, 0);
        entry_at(self, send)->link = last_index(self);
    }
}

/* Receives are matched in the order of their posts, but only their completion says from whom. */
static void record_receive(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    uint32_t post = close_request(self, event->message.request);
    bool has_post = post != RF_NONE && entry_at(self, post)->kind == RF_ENTRY_POST;
    rf_entry *start = add_to_call(self, RF_ENTRY_RECEIVE, top, RF_IS_ANCHOR);

    if (has_post) {
        start = entry_at(self, post);
    } else if (start->role == RF_CALL_WAIT || start->role == RF_CALL_TEST) {
        start->flags |= RF_POST_UNKNOWN;
    }
    start->flags |= RF_STARTS_MESSAGE;
    start->envelope = envelope_of(event);
    start->link = last_index(self);
}

static void record_cancel(rf_recorder *self, const rf_event *event)
{
    uint32_t start = close_request(self, event->message.request);

    if (start != RF_NONE) {
        rf_entry *entry = entry_at(self, start);

        entry->kind = RF_ENTRY_VOID;
        entry->flags &= (uint8_t)~RF_STARTS_MESSAGE;
    }
}

static rf_pattern pattern_of(uint32_t operation)
{
    static const rf_pattern patterns[] = {
        RF_PATTERN_BARRIER,    /* Barrier */
        RF_PATTERN_ONE_TO_ALL, /* Bcast */
        RF_PATTERN_ALL_TO_ONE, /* Gather */
        RF_PATTERN_ALL_TO_ONE, /* Gatherv */
        RF_PATTERN_ONE_TO_ALL, /* Scatter */
        RF_PATTERN_ONE_TO_ALL, /* Scatterv */
        RF_PATTERN_NXN,        /* Allgather */
        RF_PATTERN_NXN,        /* Allgatherv */
        RF_PATTERN_NXN,        /* Alltoall */
        RF_PATTERN_NONE,       /* Alltoallv */
        RF_PATTERN_NONE,       /* Alltoallw */
        RF_PATTERN_NXN,        /* Allreduce */
        RF_PATTERN_ALL_TO_ONE, /* Reduce */
        RF_PATTERN_NXN,        /* Reduce_scatter */
        RF_PATTERN_SCAN,       /* Scan */
        RF_PATTERN_SCAN,       /* Exscan */
        RF_PATTERN_NXN,        /* Reduce_scatter_block */
    };

    return operation < RF_COUNT_OF(patterns) ? patterns[operation] : RF_PATTERN_NONE;
}

static void record_collective_begin(rf_recorder *self, const rf_frame *top)
{
    end_call(self);
    add_entry(self, RF_ENTRY_COLLECTIVE_BEGIN, top, RF_IS_ANCHOR | RF_ENDS_CALL);
    self->collective_begin = last_index(self);
}

static void record_collective_end(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    const rf_collective *collective = &event->collective;
    uint32_t begin = self->collective_begin;
    uint64_t began = begin != RF_NONE ? entry_at(self, begin)->time : self->now;

    end_call(self);
    rf_entry *entry = add_entry(self, RF_ENTRY_COLLECTIVE, top, RF_IS_ANCHOR | RF_ENDS_CALL);

    entry->enter = began;
    entry->link = RF_MIN(begin, entry->link);
    entry->envelope = (rf_envelope){collective->root, event->id, 0};
    entry->pattern = (uint8_t)pattern_of(collective->operation);
    entry->flags |= collective->bytes_sent > 0 ? RF_SENDS_BYTES : 0;
    entry->flags |= collective->bytes_received > 0 ? RF_RECEIVES_BYTES : 0;
    self->collective_begin = RF_NONE;
    if (self->roles[self->guess.region + 1] != RF_CALL_FINALIZE) {
        self->guess_slot = 0;
    }
}

static void record_guess(rf_recorder *self)
{
    end_call(self);
    rf_entry *entry = add_entry(self, RF_ENTRY_COLLECTIVE, &self->guess,
                                RF_IS_GUESSED | RF_SENDS_BYTES | RF_RECEIVES_BYTES | RF_ENDS_CALL);

    entry->enter = RF_MIN(self->guess.entered, self->now);
    if (entry->role == RF_CALL_FINALIZE) {
        entry->pattern = RF_PATTERN_FINALIZE;
        self->chapter->finalize = last_index(self);
    } else {
        entry->pattern = entry->role == RF_CALL_BARRIER ? RF_PATTERN_BARRIER : RF_PATTERN_NXN;
        self->chapter->guessed_count++;
    }
    self->guess_slot = 0;
}

/* Of nested collective calls the innermost counts, but for those that tools make in MPI_Finalize.
 */
static void watch_collective_call(rf_recorder *self, const rf_frame *top)
{
    if (self->guess_slot == 0 || self->roles[self->guess.region + 1] != RF_CALL_FINALIZE) {
        self->guess_slot = top->node + 1;
        self->guess = *top;
    }
}

static void record_event(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    switch (event->kind) {
    case RF_EVENT_ENTER:
        watch_collective_call(self, top);
        break;
    case RF_EVENT_LEAVE:
        if (top->node + 1 < self->call_slot) {
            end_call(self);
        }
        if (top->node + 1 < self->guess_slot) {
            record_guess(self);
        }
        break;
    case RF_EVENT_SEND:
        record_send(self, event, top);
        break;
    case RF_EVENT_SEND_COMPLETE:
        record_send_complete(self, event, top);
        break;
    case RF_EVENT_RECEIVE_POST:
        add_to_call(self, RF_ENTRY_POST, top, 0);
        rf_map_put(&self->requests, event->message.request, last_index(self));
        break;
    case RF_EVENT_RECEIVE:
        record_receive(self, event, top);
        break;
    case RF_EVENT_REQUEST_CANCEL:
        record_cancel(self, event);
        break;
    case RF_EVENT_COLLECTIVE_BEGIN:
        record_collective_begin(self, top);
        break;
    case RF_EVENT_COLLECTIVE_END:
        record_collective_end(self, event, top);
        break;
    default:
        break;
    }
}

static void make_room(rf_recorder *self, size_t node_count)
{
    size_t old = self->slot_capacity;

    if (node_count + 1 > old) {
        self->slot_capacity = RF_MAX(node_count + 1, 2 * old);
        self->has_entries = rf_extend_zeroed(self->has_entries, old, self->slot_capacity,
                                             sizeof *self->has_entries);
    }
}

bool rf_recorder_take(rf_recorder *recorder, const rf_steps *steps, rf_error *error)
{
    rf_chapter *chapter = recorder->chapter;

    if (!chapter->has_events) {
        chapter->has_events = true;
        chapter->first_time = steps->start;
    }
    if (chapter->entry_count + steps->count >= RF_NONE) {
        return rf_fail(error, "%s: has over 4 billion messages; use --no-waits",
                       recorder->journal->trace->locations[recorder->location].source);
    }
    make_room(recorder, steps->node_count);
    rf_bookkeeper_open(&recorder->bookkeeper, steps);
    for (size_t i = 0; i < steps->mark_count; i++) {
        const rf_mark *mark = &steps->marks[i];

        recorder->step = mark->step;
        recorder->now = steps->items[mark->step].until;
        record_event(recorder, mark->event, &mark->top);
    }
    recorder->now = steps->items[steps->count - 1].until;
    rf_bookkeeper_close(&recorder->bookkeeper);
    return rf_journal_check(recorder->journal, error);
}

void rf_recorder_end(rf_recorder *recorder)
{
    end_call(recorder);
    rf_bookkeeper_flush(&recorder->bookkeeper);
    recorder->chapter->ledger_end = recorder->journal->ledger.count;
    recorder->chapter->last_time = recorder->chapter->has_events ? recorder->now : 0;
}

bool *rf_recorder_nodes_with_entries(rf_recorder *recorder, size_t node_count)
{
    make_room(recorder, node_count);
    return rf_duplicate(recorder->has_entries + 1, node_count, sizeof(bool));
}
