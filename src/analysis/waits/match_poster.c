#include "analysis/waits/match_poster.h"

#include "analysis/messages/mpi_calls.h"
#include "analysis/waits/rma_match.h"
#include "base/memory.h"

/* Collectives are numbered by group: the communicators, then the windows, then these. */
enum { FINALIZE_GROUP, GUESSED_GROUP };

static uint32_t first_made_up_group(const rf_match_poster *self)
{
    return (uint32_t)(self->trace->communicator_count + self->trace->window_count);
}

static void mark_gap(rf_match_poster *self, uint32_t location, uint32_t index, rf_gap gap)
{
    if (index != RF_NONE) {
        rf_match_record_take_answer(self->comm_log,
                                    &(rf_answer){.location = location, .index = index, .gap = gap});
    }
}

static void find_homes(rf_match_poster *self)
{
    const rf_trace *trace = self->trace;
    uint64_t *is_busy = rf_allocate_zeroed(trace->location_count, sizeof *is_busy);
    int32_t last_busy_rank = -1;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_location_index *index = rf_comm_log_index_of(self->comm_log, i);

        is_busy[i] = index->entry_count > index->thread_entry_count;
    }
    rf_comm_sum(self->comm_log->comm, is_busy, trace->location_count);
    for (size_t i = trace->location_count; i-- > 0;) {
        int32_t rank = trace->locations[i].rank;

        rf_map_put(&self->homes, (uint64_t)rank, (uint32_t)rf_comm_log_owner(self->comm_log, i));
        if (is_busy[i]) {
            self->has_busy_threads |= rank == last_busy_rank;
            last_busy_rank = rank;
        }
    }
    free(is_busy);
}

static void count_guesses(rf_match_poster *self)
{
    enum { MOST, MINUS_LEAST };
    int64_t counts[] = {0, -INT64_MAX};

    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        int64_t count = rf_comm_log_index_of(self->comm_log, i)->guessed_count;

        self->guessing_count += count > 0;
        if (count > 0 && self->trace->locations[i].complete) {
            counts[MOST] = RF_MAX(counts[MOST], count);
            counts[MINUS_LEAST] = RF_MAX(counts[MINUS_LEAST], -count);
        }
    }
    rf_comm_max(self->comm_log->comm, counts, RF_COUNT_OF(counts));
    rf_comm_sum(self->comm_log->comm, &self->guessing_count, 1);
    self->guesses_by_path = counts[MOST] > -counts[MINUS_LEAST];
}

static uint32_t home_of(const rf_match_poster *self, int32_t rank)
{
    return rf_map_get(&self->homes, (uint64_t)rank);
}

/* Returns the record, where it lies in the outgoing buffer. */
static rf_match_record *post_entry(rf_match_poster *self, uint32_t home, rf_partner start,
                                   const rf_comm_entry *entry)
{
    rf_match_record *record = rf_buffer_extend(&self->records.to[home], sizeof *record);

    *record = (rf_match_record){
        .time = entry->time,
        .enter = entry->enter,
        .start = start,
        .end_index = entry->link,
        .rank = self->trace->locations[start.location].rank,
        .envelope = entry->envelope,
        .kind = entry->kind,
        .flags = entry->flags,
        .pattern = entry->pattern,
    };
    return record;
}

static void post_message(rf_match_poster *self, uint32_t own_home, rf_partner start,
                         const rf_comm_entry *entry)
{
    bool is_send = entry->kind == RF_ENTRY_SEND || entry->kind == RF_ENTRY_REMOTE_SEND;
    bool is_remote = entry->kind == RF_ENTRY_REMOTE_SEND || entry->kind == RF_ENTRY_REMOTE_RECEIVE;
    uint32_t end_index = entry->link;
    uint32_t peer_home = home_of(self, entry->envelope.peer);

    own_home = is_remote ? home_of(self, entry->remote_rank) : own_home;
    if (peer_home == RF_NONE || own_home == RF_NONE) {
        *(is_send ? &self->counts->unmatched_sends : &self->counts->unmatched_receives) += 1;
        mark_gap(self, start.location, end_index, RF_GAP_UNMATCHED);
        return;
    }
    rf_match_record *record = post_entry(self, is_send ? peer_home : own_home, start, entry);

    record->kind = is_send ? RF_ENTRY_SEND : RF_ENTRY_RECEIVE;
    record->rank = is_remote ? entry->remote_rank : record->rank;
    if (end_index != RF_NONE) {
        const rf_comm_entry *end = rf_comm_log_entry(self->comm_log, start.location, end_index);

        if (!is_send) {
            record->done = end->time;
        } else if (end->role == RF_CALL_SEND || end->role == RF_CALL_WAIT) {
            record->done = end->leave;
        }
    }
}

/* The communicator of a group that is not made up, or NULL if it is unknown. */
static const rf_communicator *communicator_of(const rf_match_poster *self, uint32_t id,
                                              bool is_window)
{
    if (is_window) {
        return rf_comm_log_window_communicator(self->trace, id);
    }
    return id < self->trace->communicator_count ? &self->trace->communicators[id] : NULL;
}

/* Nobody waits in a group of one. What cannot be matched is marked on the entry `end_index`. */
static bool is_worth_matching(rf_match_poster *self, const rf_comm_entry *entry, uint32_t location,
                              uint32_t end_index)
{
    const rf_communicator *communicator = communicator_of(self, entry->envelope.communicator,
                                                          rf_comm_log_is_on_window(entry->pattern));

    if (communicator && communicator->member_count <= 1) {
        return false;
    }
    if (!communicator || communicator->kind != RF_COMMUNICATOR_INTRA ||
        entry->pattern == RF_PATTERN_NONE) {
        mark_gap(self, location, end_index, RF_GAP_UNKNOWN_RECORDS);
        return false;
    }
    return true;
}

static void post_collective(rf_match_poster *self, uint32_t home, rf_partner end,
                            const rf_comm_entry *entry)
{
    uint32_t made_up = first_made_up_group(self);

    if (!(entry->flags & RF_IS_GUESSED) &&
        !is_worth_matching(self, entry, end.location, end.index)) {
        return;
    }
    rf_match_record *record = post_entry(self, home, end, entry);

    record->done = entry->time;
    record->start.index = entry->link;
    record->end_index = end.index;
    if (entry->pattern == RF_PATTERN_FINALIZE) {
        record->envelope.communicator = made_up + FINALIZE_GROUP;
    } else if (entry->flags & RF_IS_GUESSED) {
        record->envelope.communicator =
            made_up + GUESSED_GROUP + (self->guesses_by_path ? end.node : 0);
    } else if (rf_comm_log_is_on_window(entry->pattern)) {
        record->envelope.communicator += (uint32_t)self->trace->communicator_count;
    }
}

static void post_nonblocking(rf_match_poster *self, uint32_t home, rf_partner start,
                             const rf_comm_entry *entry)
{
    if (entry->link != RF_NONE && is_worth_matching(self, entry, start.location, entry->link)) {
        rf_match_record *record = post_entry(self, home, start, entry);

        record->done = rf_comm_log_entry(self->comm_log, start.location, record->end_index)->leave;
    }
}

static void post_one_sided(rf_match_poster *self, rf_partner start, const rf_comm_entry *entry)
{
    int32_t target = rf_rma_match_target(entry, self->trace->locations[start.location].rank);

    if (target < 0) {
        return;
    }
    if (home_of(self, target) == RF_NONE) {
        mark_gap(self, start.location, start.index, RF_GAP_UNMATCHED);
        return;
    }
    rf_match_record *record = post_entry(self, home_of(self, target), start, entry);

    if (entry->kind == RF_ENTRY_WIN_COMPLETE) {
        record->done = entry->last_transfer;
        record->end_index = start.index;
    }
}

static void post_location(rf_match_poster *self, size_t location, uint64_t horizon)
{
    uint32_t *cursor = &self->cursors[location - self->trace->own_first];
    uint32_t count = rf_comm_log_index_of(self->comm_log, location)->entry_count;
    uint32_t home = home_of(self, self->trace->locations[location].rank);

    for (; *cursor < count; ++*cursor) {
        const rf_comm_entry *entry = rf_comm_log_entry(self->comm_log, location, *cursor);
        rf_partner own = {(uint32_t)location, *cursor,
                          entry->node == RF_NONE ? RF_NONE : self->shared_nodes[entry->node]};

        if (entry->time > horizon) {
            return;
        }
        if (entry->flags & RF_STARTS_MESSAGE) {
            post_message(self, home, own, entry);
        } else if (entry->kind == RF_ENTRY_COLLECTIVE) {
            post_collective(self, home, own, entry);
        } else if (entry->kind == RF_ENTRY_COLLECTIVE_POST) {
            post_nonblocking(self, home, own, entry);
        } else if (self->trace->window_count > 0) {
            post_one_sided(self, own, entry);
        }
    }
}

rf_match_poster rf_match_poster_create(rf_comm_log *comm_log, const uint32_t *shared_nodes,
                                       rf_match_counts *counts)
{
    const rf_trace *trace = comm_log->trace;
    rf_match_poster self = {
        .comm_log = comm_log,
        .trace = trace,
        .shared_nodes = shared_nodes,
        .counts = counts,
        .cursors = rf_allocate_zeroed(trace->own_end - trace->own_first, sizeof(uint32_t)),
        .records = rf_alltoallv_create(comm_log->comm),
    };

    find_homes(&self);
    count_guesses(&self);
    return self;
}

void rf_match_poster_release(rf_match_poster *self)
{
    rf_map_release(&self->homes);
    free(self->cursors);
    rf_alltoallv_release(&self->records);
}

void rf_match_poster_post(rf_match_poster *self, uint64_t horizon)
{
    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        post_location(self, i, horizon);
    }
}

bool rf_match_poster_is_defined_group(const rf_match_poster *self, uint32_t group)
{
    return group < first_made_up_group(self);
}

uint64_t rf_match_poster_group_size(const rf_match_poster *self, uint32_t group)
{
    uint32_t first_window = (uint32_t)self->trace->communicator_count;
    uint32_t made_up = first_made_up_group(self);

    if (group < made_up) {
        bool is_window = group >= first_window;

        return communicator_of(self, is_window ? group - first_window : group, is_window)
            ->member_count;
    }
    return group == made_up + FINALIZE_GROUP ? 0 : self->guessing_count;
}
