/*
 * The run is gone through in slices of time, so that only what is in flight is held. In each:
 *
 *   1. every entry sends a note to the home of a rank: the receiver's, or for a collective its own;
 *   2. the home pairs messages, numbers collectives, and passes each instance to some process;
 *   3. both answer the entries that may have waited.
 */
#include "analysis/waits/match.h"

#include "analysis/mpi_calls.h"
#include "analysis/waits/collectives.h"
#include "base/memory.h"
#include "base/sort.h"
#include "parallel/exchange.h"

enum { SAMPLES_PER_SLICE = 16, LOCATIONS_PER_FURTHER_SAMPLE = 4, NOTES_PER_FLUSH = 1 << 15 };

/* Guessed collectives have made-up communicators, numbered on from the trace's. */
enum { FINALIZE_GROUP, GUESSED_GROUP };

typedef struct {
    const rf_comm *comm;
    rf_journal *journal;
    const rf_trace *trace;
    const uint32_t *shared_nodes;
    rf_match_counts *counts;
    rf_clock_evidence *evidence;

    rf_map homes;            /* the process of each rank */
    bool has_busy_threads;   /* some rank communicates on more than one */
    bool guesses_by_path;    /* the ranks differ in their number of guessed collectives */
    uint64_t guessing_count; /* locations that have any */
    uint32_t *cursors;
    size_t next_sample;

    rf_mailbag notes;
    rf_mailbag members;
    rf_mailbag answers;

    rf_map lanes; /* by link and communicator */
    rf_queues messages;
    rf_map numbers; /* by rank and communicator: its collectives so far */
    rf_map sizes;   /* by instance: its members so far */
    rf_queues instances;
    rf_buffer instance;
} matcher;

static void find_homes(matcher *self)
{
    const rf_trace *trace = self->trace;
    uint64_t *is_busy = rf_allocate_zeroed(trace->location_count, sizeof *is_busy);
    int32_t last_busy_rank = -1;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        is_busy[i] = rf_chapter_of(self->journal, i)->entry_count > 0;
    }
    rf_comm_sum(self->comm, is_busy, trace->location_count);
    for (size_t i = trace->location_count; i-- > 0;) {
        int32_t rank = trace->locations[i].rank;

        rf_map_put(&self->homes, (uint64_t)rank, (uint32_t)rf_journal_owner(self->journal, i));
        if (is_busy[i]) {
            self->has_busy_threads |= rank == last_busy_rank;
            last_busy_rank = rank;
        }
    }
    free(is_busy);
}

static void count_guesses(matcher *self)
{
    enum { MOST, MINUS_LEAST };
    int64_t counts[] = {0, -INT64_MAX};

    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        int64_t count = rf_chapter_of(self->journal, i)->guessed_count;

        self->guessing_count += count > 0;
        if (count > 0 && self->trace->locations[i].complete) {
            counts[MOST] = RF_MAX(counts[MOST], count);
            counts[MINUS_LEAST] = RF_MAX(counts[MINUS_LEAST], -count);
        }
    }
    rf_comm_max(self->comm, counts, RF_COUNT_OF(counts));
    rf_comm_sum(self->comm, &self->guessing_count, 1);
    self->guesses_by_path = counts[MOST] > -counts[MINUS_LEAST];
}

static uint32_t home_of(const matcher *self, int32_t rank)
{
    return rf_map_get(&self->homes, (uint64_t)rank);
}

static void post_note(rf_buffer *out, const rf_match_note *note)
{
    *(rf_match_note *)rf_buffer_extend(out, sizeof *note) = *note;
}

/* Returns the note, where it lies in the mailbag. */
static rf_match_note *post_entry(matcher *self, uint32_t home, rf_partner start,
                                 const rf_entry *entry)
{
    rf_match_note *note = rf_buffer_extend(&self->notes.to[home], sizeof *note);

    *note = (rf_match_note){
        .time = entry->time,
        .enter = entry->enter,
        .start = start,
        .end_index = entry->link,
        .rank = self->trace->locations[start.location].rank,
        .envelope = entry->envelope,
        .kind = entry->kind == RF_ENTRY_POST ? RF_ENTRY_RECEIVE : entry->kind,
        .flags = entry->flags,
        .pattern = entry->pattern,
    };
    return note;
}

static void post_message(matcher *self, uint32_t own_home, rf_partner start, const rf_entry *entry)
{
    bool is_send = entry->kind == RF_ENTRY_SEND;
    uint32_t end_index = entry->link;
    uint32_t peer_home = home_of(self, entry->envelope.peer);

    if (peer_home == RF_NONE) {
        *(is_send ? &self->counts->unmatched_sends : &self->counts->unmatched_receives) += 1;
        return;
    }
    rf_match_note *note = post_entry(self, is_send ? peer_home : own_home, start, entry);

    if (end_index != RF_NONE) {
        const rf_entry *end = rf_entry_at(self->journal, start.location, end_index);

        if (!is_send) {
            note->done = end->time;
        } else if (end->role == RF_CALL_SEND || end->role == RF_CALL_WAIT) {
            note->done = end->leave;
        }
    }
}

static bool is_worth_matching(const matcher *self, const rf_entry *entry)
{
    uint32_t id = entry->envelope.communicator;

    return entry->pattern != RF_PATTERN_NONE && id < self->trace->communicator_count &&
           self->trace->communicators[id].kind == RF_COMMUNICATOR_INTRA &&
           self->trace->communicators[id].member_count > 1;
}

static void post_collective(matcher *self, uint32_t home, rf_partner end, const rf_entry *entry)
{
    uint32_t made_up = (uint32_t)self->trace->communicator_count;

    if (!(entry->flags & RF_IS_GUESSED) && !is_worth_matching(self, entry)) {
        return;
    }
    rf_match_note *note = post_entry(self, home, end, entry);

    note->done = entry->time;
    note->start.index = entry->link;
    note->end_index = end.index;
    if (entry->pattern == RF_PATTERN_FINALIZE) {
        note->envelope.communicator = made_up + FINALIZE_GROUP;
    } else if (entry->flags & RF_IS_GUESSED) {
        note->envelope.communicator =
            made_up + GUESSED_GROUP + (self->guesses_by_path ? end.node : 0);
    }
}

static void post_location(matcher *self, size_t location, uint64_t horizon)
{
    uint32_t *cursor = &self->cursors[location - self->trace->own_first];
    uint32_t count = rf_chapter_of(self->journal, location)->entry_count;
    uint32_t home = home_of(self, self->trace->locations[location].rank);

    for (; *cursor < count; ++*cursor) {
        const rf_entry *entry = rf_entry_at(self->journal, location, *cursor);
        rf_partner own = {(uint32_t)location, *cursor,
                          entry->node == RF_NONE ? RF_NONE : self->shared_nodes[entry->node]};

        if (entry->time > horizon) {
            return;
        }
        if (entry->flags & RF_STARTS_MESSAGE) {
            post_message(self, home, own, entry);
        } else if (entry->kind == RF_ENTRY_COLLECTIVE) {
            post_collective(self, home, own, entry);
        }
    }
}

static uint64_t channel_of(matcher *self, uint32_t link, const rf_envelope *envelope)
{
    uint32_t lane = rf_map_number(&self->lanes, rf_map_pair(link, envelope->communicator));

    return rf_map_pair(lane, envelope->tag);
}

static void pair_up(matcher *self, uint32_t link, const rf_match_note *send,
                    const rf_match_note *receive)
{
    self->counts->messages++;
    rf_note_delay(self->evidence, link, send->time, receive->done);
    rf_post_answer(self->journal, &self->answers, receive, send, 0);
    if (!(receive->flags & RF_POST_UNKNOWN) && send->enter < receive->enter &&
        receive->enter < send->done) {
        rf_post_answer(self->journal, &self->answers, send, receive, 0);
    }
}

/* A channel's queue holds only sends or only receives. */
static void match_message(matcher *self, const rf_match_note *note)
{
    bool is_send = note->kind == RF_ENTRY_SEND;
    int32_t sender = is_send ? note->rank : note->envelope.peer;
    int32_t receiver = is_send ? note->envelope.peer : note->rank;
    uint32_t link = rf_link_between(self->evidence, sender, receiver);
    uint64_t channel = channel_of(self, link, &note->envelope);
    rf_match_note other;

    if (rf_queues_meet(&self->messages, channel, note, &other)) {
        *(is_send ? &self->counts->unmatched_receives : &self->counts->unmatched_sends) -= 1;
        pair_up(self, link, is_send ? note : &other, is_send ? &other : note);
    } else {
        *(is_send ? &self->counts->unmatched_sends : &self->counts->unmatched_receives) += 1;
    }
}

/* Returns what the count was before. */
static uint32_t count_up(rf_map *counts, uint64_t key)
{
    uint32_t count = rf_map_get(counts, key);

    count = count == RF_NONE ? 0 : count;
    rf_map_put(counts, key, count + 1);
    return count;
}

static void forward_collective(matcher *self, rf_match_note note)
{
    rf_envelope *envelope = &note.envelope;

    envelope->tag =
        count_up(&self->numbers, rf_map_pair((uint32_t)note.rank, envelope->communicator));
    size_t owner = ((size_t)envelope->communicator + envelope->tag) % rf_comm_size(self->comm);

    post_note(&self->members.to[owner], &note);
}

static int compare_notes(const void *first, const void *second)
{
    const rf_match_note *a = first;
    const rf_match_note *b = second;

    if (a->time != b->time) {
        return RF_COMPARE(a->time, b->time);
    }
    return RF_COMPARE(rf_map_pair(a->start.location, a->start.index),
                      rf_map_pair(b->start.location, b->start.index));
}

/* Collective. One location's notes arrive in order, but a rank's threads share its channels. */
static void take_notes(matcher *self)
{
    size_t count = rf_mailbag_exchange(&self->notes).length / sizeof(rf_match_note);
    rf_match_note *notes = (rf_match_note *)self->notes.incoming.data;

    if (self->has_busy_threads) {
        rf_sort(notes, count, sizeof *notes, compare_notes);
    }
    for (size_t i = 0; i < count; i++) {
        if (notes[i].kind == RF_ENTRY_COLLECTIVE) {
            forward_collective(self, notes[i]);
        } else {
            match_message(self, &notes[i]);
        }
    }
}

/* Returns the number of its members. */
static size_t close_instance(matcher *self, uint64_t key)
{
    rf_match_note member;

    self->instance.length = 0;
    while (rf_queues_pop(&self->instances, key, &member)) {
        post_note(&self->instance, &member);
    }
    rf_instance instance = {self->journal, &self->answers, self->evidence,
                            (rf_match_note *)self->instance.data,
                            self->instance.length / sizeof member};

    if (instance.count > 0) {
        rf_answer_collective(&instance);
    }
    return instance.count;
}

/* 0 if that is known only at the end. */
static uint64_t expected_members(const matcher *self, uint32_t communicator)
{
    size_t made_up = self->trace->communicator_count;

    if (communicator < made_up) {
        return self->trace->communicators[communicator].member_count;
    }
    return communicator == made_up + FINALIZE_GROUP ? 0 : self->guessing_count;
}

/* Collective. */
static void take_members(matcher *self)
{
    rf_span arrived = rf_mailbag_exchange(&self->members);
    const rf_match_note *notes = (const rf_match_note *)arrived.start;

    for (size_t i = 0; i < arrived.length / sizeof *notes; i++) {
        const rf_envelope *envelope = &notes[i].envelope;
        uint64_t key = rf_map_pair(envelope->communicator, envelope->tag);

        rf_queues_push(&self->instances, key, &notes[i]);
        if (count_up(&self->sizes, key) + 1 == expected_members(self, envelope->communicator)) {
            rf_map_take(&self->sizes, key);
            close_instance(self, key);
        }
    }
}

/* Collective. */
static void take_answers(matcher *self)
{
    rf_span arrived = rf_mailbag_exchange(&self->answers);
    const rf_answer *answers = (const rf_answer *)arrived.start;

    for (size_t i = 0; i < arrived.length / sizeof *answers; i++) {
        rf_take_answer(self->journal, &answers[i]);
    }
}

/* Collective. The end of a slice in which no process has many entries; the last is UINT64_MAX. */
static uint64_t next_horizon(matcher *self)
{
    const rf_journal *journal = self->journal;
    size_t own_count = self->trace->own_end - self->trace->own_first;
    size_t sample =
        self->next_sample + SAMPLES_PER_SLICE + own_count / LOCATIONS_PER_FURTHER_SAMPLE;
    int64_t half = INT64_MAX; /* half a time fits, whatever the input */

    if (sample < journal->sample_count) {
        half = (int64_t)(journal->sampled_times[sample] / 2);
    }
    rf_comm_min(self->comm, &half, 1);
    uint64_t horizon = 2 * (uint64_t)half + 1;

    while (self->next_sample < journal->sample_count &&
           journal->sampled_times[self->next_sample] <= horizon) {
        self->next_sample++;
    }
    return horizon;
}

static bool agree(const matcher *self, rf_error *error)
{
    return rf_comm_agree(self->comm,
                         rf_journal_check(self->journal, error) &&
                             rf_paged_check(&self->messages.pool, error) &&
                             rf_paged_check(&self->instances.pool, error),
                         error);
}

static int compare_times(const void *a, const void *b)
{
    return RF_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool match_slices(matcher *self, rf_error *error)
{
    rf_journal *journal = self->journal;
    bool ok = true;

    rf_sort(journal->sampled_times, journal->sample_count, sizeof(uint64_t), compare_times);
    for (uint64_t horizon = 0; ok && horizon < UINT64_MAX; ok = agree(self, error)) {
        horizon = next_horizon(self);
        for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
            post_location(self, i, horizon);
        }
        take_notes(self);
        take_members(self);
        take_answers(self);
    }
    return ok;
}

/* Members that are there still waited for each other, if perhaps longer for one that is not. */
static void close_incomplete_instances(matcher *self)
{
    size_t slot = 0;

    do {
        for (size_t notes = 0; slot < self->sizes.capacity && notes < NOTES_PER_FLUSH; slot++) {
            const rf_map_slot *open = &self->sizes.slots[slot];

            if (open->id != RF_NONE) {
                self->counts->incomplete_collectives +=
                    open->key >> 32 < self->trace->communicator_count;
                notes += close_instance(self, open->key);
            }
        }
        take_answers(self);
    } while (rf_comm_any(self->comm, slot < self->sizes.capacity));
}

static void sum_counts(const rf_comm *comm, rf_match_counts *counts)
{
    uint64_t sums[] = {counts->messages, counts->unmatched_sends, counts->unmatched_receives,
                       counts->incomplete_collectives};

    rf_comm_sum(comm, sums, RF_COUNT_OF(sums));
    *counts = (rf_match_counts){sums[0], sums[1], sums[2], sums[3]};
}

static void release_matcher(matcher *self)
{
    rf_map_release(&self->homes);
    free(self->cursors);
    rf_mailbag_release(&self->notes);
    rf_mailbag_release(&self->members);
    rf_mailbag_release(&self->answers);
    rf_map_release(&self->lanes);
    rf_queues_release(&self->messages);
    rf_map_release(&self->numbers);
    rf_map_release(&self->sizes);
    rf_queues_release(&self->instances);
    rf_buffer_release(&self->instance);
}

bool rf_match(rf_journal *journal, const uint32_t *shared_nodes, rf_match_counts *counts,
              rf_clock_evidence *evidence, rf_error *error)
{
    const rf_trace *trace = journal->trace;
    matcher self = {
        .comm = journal->comm,
        .journal = journal,
        .trace = trace,
        .shared_nodes = shared_nodes,
        .counts = counts,
        .evidence = evidence,
        .cursors = rf_allocate_zeroed(trace->own_end - trace->own_first, sizeof(uint32_t)),
        .notes = rf_mailbag_create(journal->comm),
        .members = rf_mailbag_create(journal->comm),
        .answers = rf_mailbag_create(journal->comm),
        .messages = rf_queues_create(),
        .instances = rf_queues_create(),
    };

    *counts = (rf_match_counts){0};
    find_homes(&self);
    count_guesses(&self);
    bool ok = match_slices(&self, error);

    if (ok) {
        close_incomplete_instances(&self);
        sum_counts(self.comm, counts);
        ok = agree(&self, error);
    }
    release_matcher(&self);
    return ok;
}
