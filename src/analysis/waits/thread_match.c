/*
 * Slice by slice, each entry of a team goes to the process of the thread that forks it. That holds
 * each member's records in order, and answers as soon as it has the next one of them all. Nothing
 * numbers barriers, and a cut or a filter may have taken some: so records whose times cannot
 * belong together are dropped until the members are in step again.
 */
#include "analysis/waits/thread_match.h"

#include "analysis/waits/match_record.h"
#include "analysis/waits/time_slices.h"
#include "base/memory.h"

typedef struct {
    rf_match_record *heads; /* by member: its oldest record; RF_ENTRY_VOID if it has none */
    size_t member_count;
    size_t head_count;
    bool is_in_step;
} team;

typedef struct {
    rf_comm_log *comm_log;
    const rf_trace *trace;
    const uint32_t *shared_nodes;
    uint64_t slack;
    uint32_t *cursors;
    rf_alltoallv team_records;
    rf_alltoallv lock_records;
    rf_alltoallv answers;

    uint32_t *homes;   /* by communicator: the process of its first member, once it is known */
    team *teams;       /* by communicator */
    rf_map places;     /* by team and location */
    rf_queues waiting; /* by team and place: what follows the head */
    rf_map locks;      /* by rank and lock */
    rf_queues handovers;
} matcher;

static rf_partner partner_at(const matcher *self, uint32_t location, uint32_t index,
                             const rf_comm_entry *entry)
{
    return (rf_partner){location, index,
                        entry->node == RF_NONE ? RF_NONE : self->shared_nodes[entry->node]};
}

static rf_match_record record_of(const matcher *self, uint32_t location, uint32_t index,
                                 const rf_comm_entry *entry)
{
    bool is_barrier = entry->kind == RF_ENTRY_IMPLICIT_BARRIER;

    return (rf_match_record){
        .time = entry->time,
        .enter = entry->enter,
        .start = partner_at(self, location, index, entry),
        .end_index = index,
        .rank = self->trace->locations[location].rank,
        .envelope = {.communicator = entry->link, .tag = entry->envelope.tag},
        .kind = is_barrier ? RF_ENTRY_EXPLICIT_BARRIER : entry->kind,
    };
}

/* RF_NONE if the trace lacks the thread that forks it. */
static uint32_t home_of_team(matcher *self, uint32_t id)
{
    const rf_communicator *members = &self->trace->communicators[id];

    if (self->homes[id] == RF_NONE && members->member_count > 0) {
        uint32_t forker =
            rf_trace_find_location(self->trace, members->members[0], members->threads[0]);

        if (forker != RF_NONE) {
            self->homes[id] = (uint32_t)rf_comm_log_owner(self->comm_log, forker);
        }
    }
    return self->homes[id];
}

static void post_location(matcher *self, uint32_t location, uint64_t horizon)
{
    const rf_location_index *index = rf_comm_log_index_of(self->comm_log, location);
    uint32_t *cursor = &self->cursors[location - self->trace->own_first];
    size_t lock_home =
        (size_t)self->trace->locations[location].rank % rf_comm_size(self->comm_log->comm);

    for (; index->thread_entry_count > 0 && *cursor < index->entry_count; ++*cursor) {
        const rf_comm_entry *entry = rf_comm_log_entry(self->comm_log, location, *cursor);

        if (entry->time > horizon) {
            return;
        }
        if (!rf_comm_log_is_of_threads(entry->kind) || entry->kind == RF_ENTRY_FORK ||
            entry->kind == RF_ENTRY_JOIN) {
            continue;
        }
        rf_match_record record = record_of(self, location, *cursor, entry);

        if (entry->kind == RF_ENTRY_CRITICAL || entry->kind == RF_ENTRY_LOCK_ACQUIRE ||
            entry->kind == RF_ENTRY_LOCK_RELEASE) {
            rf_buffer_append(&self->lock_records.to[lock_home], &record, sizeof record);
        } else if (home_of_team(self, entry->link) != RF_NONE) {
            rf_buffer_append(&self->team_records.to[self->homes[entry->link]], &record,
                             sizeof record);
        }
    }
}

static void answer(matcher *self, const rf_match_record *record, const rf_match_record *partner,
                   uint64_t first_begin)
{
    rf_match_record_post_answer(self->comm_log, &self->answers, record, partner, first_begin);
}

static void advance(matcher *self, uint32_t id, size_t place)
{
    team *members = &self->teams[id];

    if (!rf_queues_pop(&self->waiting, rf_map_pair(id, (uint32_t)place), &members->heads[place])) {
        members->heads[place].kind = RF_ENTRY_VOID;
        members->head_count--;
    }
}

/* The fork before the first member's begin, or the join after its end. */
static bool find_fork_or_join(matcher *self, const rf_match_record *first, rf_match_record *found)
{
    bool begins = first->kind == RF_ENTRY_TEAM_BEGIN;
    uint32_t location = first->start.location;
    uint32_t index = begins ? first->start.index - 1 : first->start.index + 1;

    if (index >= rf_comm_log_index_of(self->comm_log, location)->entry_count) {
        return false;
    }
    *found = record_of(self, location, index, rf_comm_log_entry(self->comm_log, location, index));
    return found->kind == (begins ? RF_ENTRY_FORK : RF_ENTRY_JOIN);
}

/* The time of the join that belongs to a begin of the first member; UINT64_MAX if none does. */
static uint64_t time_of_join(matcher *self, const rf_match_record *begin)
{
    uint32_t location = begin->start.location;
    uint32_t count = rf_comm_log_index_of(self->comm_log, location)->entry_count;
    size_t depth = 1;

    for (uint32_t i = begin->start.index; i < count; i++) {
        const rf_comm_entry *entry = rf_comm_log_entry(self->comm_log, location, i);

        depth += entry->kind == RF_ENTRY_FORK;
        if (entry->kind == RF_ENTRY_JOIN && --depth == 0) {
            return entry->time;
        }
    }
    return UINT64_MAX;
}

static bool is_before(const matcher *self, uint64_t time, uint64_t other)
{
    return time < other && other - time > self->slack;
}

/* The member whose head the others have no record for, or RF_NONE. */
static uint32_t find_stray(matcher *self, const team *members)
{
    const rf_match_record *heads = members->heads;
    uint32_t earliest = 0;
    uint64_t last_enter = 0;
    bool is_mixed = false;
    rf_match_record fork;

    for (uint32_t i = 0; i < members->member_count; i++) {
        earliest = heads[i].time < heads[earliest].time ? i : earliest;
        last_enter = RF_MAX(last_enter, heads[i].enter);
        is_mixed |= heads[i].kind != heads->kind;
    }
    if (is_mixed || (heads->kind == RF_ENTRY_EXPLICIT_BARRIER &&
                     is_before(self, heads[earliest].time, last_enter))) {
        return earliest;
    }
    if (heads->kind != RF_ENTRY_TEAM_BEGIN || !find_fork_or_join(self, heads, &fork)) {
        return RF_NONE;
    }
    if (is_before(self, heads[earliest].time, fork.time)) {
        return earliest;
    }
    return !members->is_in_step && is_before(self, time_of_join(self, heads), last_enter) ? 0
                                                                                          : RF_NONE;
}

static void answer_team(matcher *self, const team *members)
{
    const rf_match_record *heads = members->heads;
    rf_match_record awaited = *heads;
    uint64_t first_begin = UINT64_MAX;

    for (size_t i = 0; i < members->member_count; i++) {
        awaited = heads[i].enter > awaited.enter ? heads[i] : awaited;
        first_begin = RF_MIN(first_begin, heads[i].time);
    }
    bool is_known = heads->kind == RF_ENTRY_EXPLICIT_BARRIER
                        ? members->member_count > 1
                        : find_fork_or_join(self, heads, &awaited);

    for (size_t i = 0; is_known && i < members->member_count; i++) {
        answer(self, &heads[i], &awaited, first_begin);
    }
}

static team *open_team(matcher *self, uint32_t id)
{
    const rf_communicator *communicator = &self->trace->communicators[id];
    team *members = &self->teams[id];

    if (!members->heads) {
        members->member_count = communicator->member_count;
        members->heads = rf_allocate_zeroed(members->member_count, sizeof *members->heads);
        for (uint32_t place = (uint32_t)members->member_count; place-- > 0;) {
            uint32_t location = rf_trace_find_location(self->trace, communicator->members[place],
                                                       communicator->threads[place]);

            rf_map_put(&self->places, rf_map_pair(id, location), place);
        }
    }
    return members;
}

static void take_team_record(matcher *self, const rf_match_record *record)
{
    uint32_t id = record->envelope.communicator;
    team *members = open_team(self, id);
    uint32_t place = rf_map_get(&self->places, rf_map_pair(id, record->start.location));

    if (place == RF_NONE) {
        return;
    }
    if (members->heads[place].kind != RF_ENTRY_VOID) {
        rf_queues_push(&self->waiting, rf_map_pair(id, place), record);
        return;
    }
    members->heads[place] = *record;
    members->head_count++;
    while (members->head_count == members->member_count) {
        uint32_t stray = find_stray(self, members);

        members->is_in_step = stray == RF_NONE;
        if (stray != RF_NONE) {
            advance(self, id, stray);
            continue;
        }
        answer_team(self, members);
        for (size_t i = 0; i < members->member_count; i++) {
            advance(self, id, i);
        }
    }
}

/* A release hands the lock to the acquisition that is next in order. */
static void take_lock_record(matcher *self, rf_match_record record)
{
    bool releases = record.kind == RF_ENTRY_LOCK_RELEASE;
    uint32_t lock = rf_map_number(&self->locks,
                                  rf_map_pair((uint32_t)record.rank, record.envelope.communicator));
    rf_match_record other;

    record.kind = releases ? RF_ENTRY_LOCK_RELEASE : RF_ENTRY_LOCK_ACQUIRE;
    if (rf_queues_meet(&self->handovers, rf_map_pair(lock, record.envelope.tag + releases), &record,
                       &other)) {
        answer(self, releases ? &other : &record, releases ? &record : &other, 0);
    }
}

/* Collective. */
static void match_slice(matcher *self, uint64_t horizon)
{
    for (size_t i = self->trace->own_first; i < self->trace->own_end; i++) {
        post_location(self, (uint32_t)i, horizon);
    }
    rf_span arrived = rf_alltoallv_exchange(&self->team_records);

    for (size_t i = 0; i < arrived.length / sizeof(rf_match_record); i++) {
        take_team_record(self, (const rf_match_record *)arrived.start + i);
    }
    size_t count = rf_alltoallv_exchange(&self->lock_records).length / sizeof(rf_match_record);
    rf_match_record *locks = (rf_match_record *)self->lock_records.incoming.data;

    /* A lock's id may be used again, and then its orders repeat. */
    rf_match_record_sort(locks, count);
    for (size_t i = 0; i < count; i++) {
        take_lock_record(self, locks[i]);
    }
    arrived = rf_alltoallv_exchange(&self->answers);
    for (size_t i = 0; i < arrived.length / sizeof(rf_answer); i++) {
        rf_match_record_take_answer(self->comm_log, (const rf_answer *)arrived.start + i);
    }
}

static void release_matcher(matcher *self)
{
    for (size_t i = 0; i < self->trace->communicator_count; i++) {
        free(self->teams[i].heads);
    }
    free(self->teams);
    free(self->homes);
    free(self->cursors);
    rf_alltoallv_release(&self->team_records);
    rf_alltoallv_release(&self->lock_records);
    rf_alltoallv_release(&self->answers);
    rf_map_release(&self->places);
    rf_queues_release(&self->waiting);
    rf_map_release(&self->locks);
    rf_queues_release(&self->handovers);
}

bool rf_thread_match(rf_comm_log *comm_log, const uint32_t *shared_nodes, rf_error *error)
{
    const rf_trace *trace = comm_log->trace;
    bool has_entries = false;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        has_entries |= rf_comm_log_index_of(comm_log, i)->thread_entry_count > 0;
    }
    if (!rf_comm_any(comm_log->comm, has_entries)) {
        return true;
    }
    matcher self = {
        .comm_log = comm_log,
        .trace = trace,
        .shared_nodes = shared_nodes,
        .slack = rf_comm_log_clock_slack(comm_log),
        .cursors = rf_allocate_zeroed(trace->own_end - trace->own_first, sizeof(uint32_t)),
        .team_records = rf_alltoallv_create(comm_log->comm),
        .lock_records = rf_alltoallv_create(comm_log->comm),
        .answers = rf_alltoallv_create(comm_log->comm),
        .homes = rf_allocate_ids(trace->communicator_count),
        .teams = rf_allocate_zeroed(trace->communicator_count, sizeof(team)),
        .waiting = rf_queues_create(),
        .handovers = rf_queues_create(),
    };
    rf_time_slices slices = rf_time_slices_begin(comm_log);
    bool ok = true;

    for (uint64_t horizon = 0; ok && horizon < UINT64_MAX;) {
        horizon = rf_time_slices_next(&slices);
        match_slice(&self, horizon);
        ok = rf_comm_agree(comm_log->comm,
                           rf_comm_log_check(comm_log, error) &&
                               rf_paged_check(&self.waiting.pool, error) &&
                               rf_paged_check(&self.handovers.pool, error),
                           error);
    }
    release_matcher(&self);
    return ok;
}
