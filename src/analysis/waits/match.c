/*
 * The run is gone through in slices of time, so that only what is in flight is held. In each:
 *
 *   1. every entry sends a note to the home of a rank: the receiver's, or for a collective its own;
 *   2. the home pairs messages, numbers collectives, and passes each instance to some process;
 *   3. both answer the entries that may have waited.
 */
#include "analysis/waits/match.h"

#include "analysis/messages/mpi_calls.h"
#include "analysis/waits/collectives.h"
#include "analysis/waits/match_poster.h"
#include "analysis/waits/probes.h"
#include "analysis/waits/rma_match.h"
#include "analysis/waits/time_slices.h"
#include "base/memory.h"
#include "comm/alltoallv.h"

enum { RECORDS_PER_FLUSH = 1 << 15 };

typedef struct {
    const rf_comm *comm;
    rf_comm_log *comm_log;
    const rf_trace *trace;
    rf_match_counts *counts;
    rf_clock_evidence *evidence;

    rf_match_poster poster;
    rf_alltoallv members;
    rf_alltoallv answers;

    rf_map lanes; /* by link and communicator */
    rf_queues messages;
    rf_map numbers; /* by rank and communicator: its collectives so far */
    rf_map sizes;   /* by instance: its members so far */
    rf_queues instances;
    rf_buffer instance;
    rf_queues epochs;
    rf_rma_matcher rma;
} matcher;

static void post_record(rf_buffer *out, const rf_match_record *record)
{
    *(rf_match_record *)rf_buffer_extend(out, sizeof *record) = *record;
}

static uint64_t channel_of(matcher *self, uint32_t link, const rf_envelope *envelope)
{
    uint32_t lane = rf_map_number(&self->lanes, rf_map_pair(link, envelope->communicator));

    return rf_map_pair(lane, envelope->tag);
}

static void pair_up(matcher *self, uint32_t link, const rf_match_record *send,
                    const rf_match_record *receive)
{
    self->counts->messages++;
    rf_clock_evidence_add_delay(self->evidence, link, send->time, receive->done);
    rf_match_record_post_answer(self->comm_log, &self->answers, receive, send, 0);
    if (self->comm_log->pairs_all_ends) {
        rf_match_record start = *send;
        rf_match_record completion = *receive;

        start.end_index = send->start.index;
        completion.enter = receive->done;
        rf_match_record_post_answer(self->comm_log, &self->answers, &start, &completion, 0);
    } else if (receive->flags & RF_POST_UNKNOWN) {
        if (send->done > 0) {
            rf_match_record_post_gap(self->comm_log, &self->answers, send, RF_GAP_NO_RECORDS);
        }
    } else if (send->enter < receive->enter && receive->enter < send->done) {
        rf_match_record_post_answer(self->comm_log, &self->answers, send, receive, 0);
    } else if (send->pattern == RF_SEND_SYNCHRONOUS && receive->enter <= send->done &&
               send->done > 0) {
        rf_match_record_add_dependency(self->comm_log, send, receive, false);
    }
}

/* A channel's queue holds only sends or only receives. */
static void match_message(matcher *self, const rf_match_record *record)
{
    bool is_send = record->kind == RF_ENTRY_SEND;
    int32_t sender = is_send ? record->rank : record->envelope.peer;
    int32_t receiver = is_send ? record->envelope.peer : record->rank;
    uint32_t link = rf_clock_evidence_link(self->evidence, sender, receiver);
    uint64_t channel = channel_of(self, link, &record->envelope);
    rf_match_record other;

    if (rf_queues_meet(&self->messages, channel, record, &other)) {
        *(is_send ? &self->counts->unmatched_receives : &self->counts->unmatched_sends) -= 1;
        pair_up(self, link, is_send ? record : &other, is_send ? &other : record);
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

static void forward_collective(matcher *self, rf_match_record record)
{
    rf_envelope *envelope = &record.envelope;

    envelope->tag =
        count_up(&self->numbers, rf_map_pair((uint32_t)record.rank, envelope->communicator));
    size_t owner = ((size_t)envelope->communicator + envelope->tag) % rf_comm_size(self->comm);

    post_record(&self->members.to[owner], &record);
}

/* Collective. One location's notes arrive in order, but a rank's threads share its channels,
 * and so do the peers that record its remote ends or lock its windows. */
static void take_records(matcher *self)
{
    size_t count = rf_alltoallv_exchange(&self->poster.records).length / sizeof(rf_match_record);
    rf_match_record *records = (rf_match_record *)self->poster.records.incoming.data;

    if (self->poster.has_busy_threads || self->comm_log->pairs_all_ends ||
        self->trace->window_count > 0) {
        rf_match_record_sort(records, count);
    }
    for (size_t i = 0; i < count; i++) {
        rf_comm_entry_kind kind = records[i].kind;

        if (kind == RF_ENTRY_SEND || kind == RF_ENTRY_RECEIVE) {
            match_message(self, &records[i]);
        } else if (kind == RF_ENTRY_COLLECTIVE || kind == RF_ENTRY_COLLECTIVE_POST) {
            forward_collective(self, records[i]);
        } else {
            rf_rma_match_take(&self->rma, &records[i]);
        }
    }
}

/* Returns the number of its members. */
static size_t close_instance(matcher *self, uint64_t key, bool lacks_members)
{
    rf_match_record member;

    self->instance.length = 0;
    while (rf_queues_pop(&self->instances, key, &member)) {
        post_record(&self->instance, &member);
    }
    rf_instance instance = {self->comm_log, &self->answers, self->evidence,
                            (rf_match_record *)self->instance.data,
                            self->instance.length / sizeof member};

    if (instance.count > 0) {
        rf_collectives_answer(&instance);
    }
    if (lacks_members) {
        rf_collectives_mark_incomplete(&instance);
    }
    return instance.count;
}

/* Collective. */
static void take_members(matcher *self)
{
    rf_span arrived = rf_alltoallv_exchange(&self->members);
    const rf_match_record *records = (const rf_match_record *)arrived.start;

    for (size_t i = 0; i < arrived.length / sizeof *records; i++) {
        const rf_envelope *envelope = &records[i].envelope;
        uint64_t key = rf_map_pair(envelope->communicator, envelope->tag);

        rf_queues_push(&self->instances, key, &records[i]);
        if (count_up(&self->sizes, key) + 1 ==
            rf_match_poster_group_size(&self->poster, envelope->communicator)) {
            rf_map_take(&self->sizes, key);
            close_instance(self, key, false);
        }
    }
}

/* Collective. */
static void take_answers(matcher *self)
{
    rf_span arrived = rf_alltoallv_exchange(&self->answers);
    const rf_answer *answers = (const rf_answer *)arrived.start;

    for (size_t i = 0; i < arrived.length / sizeof *answers; i++) {
        rf_match_record_take_answer(self->comm_log, &answers[i]);
    }
}

static bool agree(const matcher *self, rf_error *error)
{
    return rf_comm_agree(self->comm,
                         rf_comm_log_check(self->comm_log, error) &&
                             rf_paged_check(&self->messages.pool, error) &&
                             rf_paged_check(&self->instances.pool, error) &&
                             rf_paged_check(&self->epochs.pool, error),
                         error);
}

static bool match_slices(matcher *self, rf_error *error)
{
    rf_time_slices slices = rf_time_slices_begin(self->comm_log);
    bool ok = true;

    for (uint64_t horizon = 0; ok && horizon < UINT64_MAX; ok = agree(self, error)) {
        horizon = rf_time_slices_next(&slices);
        rf_match_poster_post(&self->poster, horizon);
        take_records(self);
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
        for (size_t records = 0; slot < self->sizes.capacity && records < RECORDS_PER_FLUSH;
             slot++) {
            const rf_map_slot *open = &self->sizes.slots[slot];

            if (open->id != RF_NONE) {
                bool lacks_members =
                    rf_match_poster_is_defined_group(&self->poster, (uint32_t)(open->key >> 32));

                self->counts->incomplete_collectives += lacks_members;
                records += close_instance(self, open->key, lacks_members);
            }
        }
        take_answers(self);
    } while (rf_comm_any(self->comm, slot < self->sizes.capacity));
}

/* Collective. Tells the ends that are left in the queues that they have no partner. */
static void mark_unmatched(matcher *self, rf_queues *queues)
{
    uint64_t *keys = rf_allocate(queues->last.count, sizeof *keys);
    size_t count = 0;

    for (size_t slot = 0; slot < queues->last.capacity; slot++) {
        if (queues->last.slots[slot].id != RF_NONE) {
            keys[count++] = queues->last.slots[slot].key;
        }
    }
    do {
        for (size_t records = 0; count > 0 && records < RECORDS_PER_FLUSH; records++) {
            rf_match_record record;

            if (!rf_queues_pop(queues, keys[count - 1], &record)) {
                count--;
            } else if (record.end_index != RF_NONE) {
                rf_match_record_post_gap(self->comm_log, &self->answers, &record, RF_GAP_UNMATCHED);
            }
        }
        take_answers(self);
    } while (rf_comm_any(self->comm, count > 0));
    free(keys);
}

/* Collective. */
static void finish(matcher *self)
{
    close_incomplete_instances(self);
    if (!self->comm_log->pairs_all_ends) {
        mark_unmatched(self, &self->messages);
        mark_unmatched(self, &self->epochs);
    }
    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        rf_probes_resolve(self->comm_log, i);
        rf_rma_match_place_waits(self->comm_log, i);
    }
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
    rf_match_poster_release(&self->poster);
    rf_alltoallv_release(&self->members);
    rf_alltoallv_release(&self->answers);
    rf_map_release(&self->lanes);
    rf_queues_release(&self->messages);
    rf_map_release(&self->numbers);
    rf_map_release(&self->sizes);
    rf_queues_release(&self->instances);
    rf_buffer_release(&self->instance);
    rf_queues_release(&self->epochs);
    rf_rma_match_release(&self->rma);
}

bool rf_match(rf_comm_log *comm_log, const uint32_t *shared_nodes, rf_match_counts *counts,
              rf_clock_evidence *evidence, rf_error *error)
{
    const rf_trace *trace = comm_log->trace;
    matcher self = {
        .comm = comm_log->comm,
        .comm_log = comm_log,
        .trace = trace,
        .counts = counts,
        .evidence = evidence,
        .members = rf_alltoallv_create(comm_log->comm),
        .answers = rf_alltoallv_create(comm_log->comm),
        .messages = rf_queues_create(),
        .instances = rf_queues_create(),
        .epochs = rf_queues_create(),
    };

    self.rma = (rf_rma_matcher){comm_log, &self.answers, &self.epochs};
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_probes_link(comm_log, i);
    }
    *counts = (rf_match_counts){0};
    self.poster = rf_match_poster_create(comm_log, shared_nodes, counts);
    bool ok = match_slices(&self, error);

    if (ok) {
        finish(&self);
        sum_counts(self.comm, counts);
        ok = agree(&self, error);
    }
    release_matcher(&self);
    return ok;
}
