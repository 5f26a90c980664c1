#include "analysis/waits/recorder.h"

#include "analysis/messages/mpi_calls.h"
#include "analysis/waits/recorder_state.h"
#include "analysis/waits/thread_recorder.h"
#include "base/memory.h"

enum { ROLE_MASK = 31 };

/* Libraries send smaller messages without waiting for the receiver. */
enum { MIN_LARGE_BYTES = 4096 };

_Static_assert((int)RF_CALL_FINALIZE <= ROLE_MASK, "an entry has five bits for its role");

rf_recorder *rf_recorder_create(rf_comm_log *comm_log)
{
    rf_recorder *recorder = rf_allocate_zeroed(1, sizeof *recorder);
    const rf_regions *regions = &comm_log->trace->regions;

    recorder->comm_log = comm_log;
    recorder->roles = rf_allocate_zeroed(regions->count + 1, sizeof *recorder->roles);
    recorder->sends_synchronously = rf_allocate_zeroed(regions->count + 1, sizeof(bool));
    recorder->region_mask = rf_allocate(regions->count, sizeof *recorder->region_mask);
    recorder->time_log_writer.time_log = &comm_log->time_log;
    for (size_t i = 0; i < regions->count; i++) {
        rf_call_role role = rf_mpi_calls_role_of(&regions->items[i]);

        recorder->roles[i + 1] = (uint8_t)role;
        recorder->sends_synchronously[i + 1] = rf_mpi_calls_sends_synchronously(&regions->items[i]);
        recorder->region_mask[i] = (role != RF_CALL_NOT_MPI ? RF_MARK_LEAVE : 0) |
                                   (rf_mpi_calls_may_wait(role) ? RF_MARK_ENTER : 0);
    }
    recorder->threads = rf_thread_recorder_create(recorder);
    return recorder;
}

void rf_recorder_destroy(rf_recorder *recorder)
{
    if (recorder) {
        rf_thread_recorder_destroy(recorder->threads);
        free(recorder->roles);
        free(recorder->sends_synchronously);
        free(recorder->region_mask);
        rf_time_log_writer_release(&recorder->time_log_writer);
        rf_map_release(&recorder->requests);
        rf_rma_recorder_release(&recorder->rma);
        free(recorder);
    }
}

const uint8_t *rf_recorder_region_mask(const rf_recorder *recorder)
{
    return recorder->region_mask;
}

void rf_recorder_begin(rf_recorder *recorder, size_t location)
{
    rf_comm_log *comm_log = recorder->comm_log;

    recorder->location = location;
    recorder->location_index = rf_comm_log_index_of(comm_log, location);
    *recorder->location_index = (rf_location_index){
        .first_entry = comm_log->entries.count,
        .finalize = RF_NONE,
        .time_log_first = comm_log->time_log.count,
    };
    recorder->guess_slot = 0;
    recorder->guess = (rf_frame){0, RF_NONE, RF_NONE};
    recorder->collective_begin = RF_NONE;
    rf_map_release(&recorder->requests);
    rf_rma_recorder_release(&recorder->rma);
    recorder->blocking_slot = 0;
    rf_thread_recorder_begin(recorder->threads);
}

void rf_recorder_end_call(rf_recorder *self)
{
    if (self->call_slot == 0) {
        return;
    }
    rf_comm_entry *last = rf_recorder_entry(self, rf_recorder_last_index(self));

    last->leave = self->now;
    last->flags |= RF_ENDS_CALL;
    for (uint32_t index = self->call_first; index < rf_recorder_last_index(self); index++) {
        rf_recorder_entry(self, index)->leave = self->now;
    }
    self->call_slot = 0;
}

rf_comm_entry *rf_recorder_add_entry(rf_recorder *self, rf_comm_entry_kind kind,
                                     const rf_frame *top, uint8_t flags)
{
    rf_comm_log *comm_log = self->comm_log;
    uint64_t time_log_end = rf_time_log_writer_cut(&self->time_log_writer, self->step);

    if (comm_log->entries.count % RF_ENTRIES_PER_SAMPLE == 0) {
        RF_RESERVE(comm_log->sampled_times, comm_log->sample_capacity, comm_log->sample_count + 1);
        comm_log->sampled_times[comm_log->sample_count++] = self->now;
    }
    rf_comm_entry *entry = rf_paged_append(&comm_log->entries);
    unsigned role = self->roles[top->region + 1];

    *entry = (rf_comm_entry){
        .time = self->now,
        .enter = self->now,
        .leave = self->now,
        .time_log_end = time_log_end,
        .node = top->node,
        .link = self->location_index->entry_count++,
        .kind = (uint8_t)kind,
        .flags = flags,
        .role = role & ROLE_MASK,
    };
    return entry;
}

/* Where MPI calls were filtered out or throttled, nobody knows when they began. */
rf_comm_entry *rf_recorder_add_to_call(rf_recorder *self, rf_comm_entry_kind kind,
                                       const rf_frame *top, uint8_t flags)
{
    if (top->node + 1 != self->call_slot) {
        rf_recorder_end_call(self);
    }
    if (self->roles[top->region + 1] == RF_CALL_NOT_MPI) {
        return rf_recorder_add_entry(self, kind, top, flags | RF_ENDS_CALL);
    }
    if (self->call_slot == 0) {
        self->call_slot = top->node + 1;
        self->call_first = self->location_index->entry_count;
    }
    rf_comm_entry *entry = rf_recorder_add_entry(self, kind, top, flags);

    entry->enter = RF_MIN(top->entered, self->now);
    return entry;
}

uint32_t rf_recorder_close_request(rf_recorder *self, uint64_t request)
{
    return request == RF_NO_REQUEST ? RF_NONE : rf_map_take(&self->requests, request);
}

static rf_envelope envelope_of(const rf_event *event)
{
    return (rf_envelope){event->message.peer, event->id, event->message.tag};
}

static rf_send_mode send_mode_of(const rf_recorder *self, const rf_event *event,
                                 const rf_frame *top)
{
    if (self->sends_synchronously[top->region + 1]) {
        return RF_SEND_SYNCHRONOUS;
    }
    return event->message.bytes >= MIN_LARGE_BYTES ? RF_SEND_LARGE : RF_SEND_BUFFERED;
}

static void record_send(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    rf_comm_entry *entry =
        rf_recorder_add_to_call(self, RF_ENTRY_SEND, top, RF_IS_ANCHOR | RF_STARTS_MESSAGE);

    entry->envelope = envelope_of(event);
    entry->send_mode = (uint8_t)send_mode_of(self, event, top);
    if (event->message.request != RF_NO_REQUEST) {
        entry->link = RF_NONE;
        rf_map_put(&self->requests, event->message.request, rf_recorder_last_index(self));
    }
}

static void record_send_complete(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    uint32_t send = rf_recorder_close_request(self, event->message.request);

    if (send != RF_NONE && rf_recorder_entry(self, send)->kind == RF_ENTRY_SEND) {
        uint8_t mode = rf_recorder_entry(self, send)->send_mode;

        rf_recorder_add_to_call(self, RF_ENTRY_SEND_COMPLETE, top, 0)->send_mode = mode;
        rf_recorder_entry(self, send)->link = rf_recorder_last_index(self);
    }
}

/* Receives are matched in the order of their posts, but only their completion says from whom. */
static void record_receive(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    uint32_t post = rf_recorder_close_request(self, event->message.request);
    bool has_post = post != RF_NONE && rf_recorder_entry(self, post)->kind == RF_ENTRY_POST;
    rf_comm_entry *start = rf_recorder_add_to_call(self, RF_ENTRY_RECEIVE, top, RF_IS_ANCHOR);

    if (has_post) {
        start = rf_recorder_entry(self, post);
    } else if (start->role == RF_CALL_WAIT || start->role == RF_CALL_TEST) {
        start->flags |= RF_POST_UNKNOWN;
    }
    start->flags |= RF_STARTS_MESSAGE;
    start->envelope = envelope_of(event);
    start->link = rf_recorder_last_index(self);
}

/* A probe that polls waits no more than a test does. */
static void record_probe(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    if (self->roles[top->region + 1] != RF_CALL_TEST) {
        rf_comm_entry *entry = rf_recorder_add_to_call(self, RF_ENTRY_PROBE, top, 0);

        entry->envelope = envelope_of(event);
        entry->gap = RF_GAP_UNMATCHED;
        self->location_index->has_probes = true;
    }
}

/* Only TAU records these, and it knows no communicator but the world, which is its first. */
static void record_remote_end(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    bool is_send = rf_event_is(event->kind, RF_TRAIT_SENDS);
    rf_comm_entry *entry = rf_recorder_add_to_call(
        self, is_send ? RF_ENTRY_REMOTE_SEND : RF_ENTRY_REMOTE_RECEIVE, top, RF_STARTS_MESSAGE);

    entry->envelope = (rf_envelope){event->message.peer, 0, event->message.tag};
    entry->remote_rank = (int32_t)event->id;
}

static void record_cancel(rf_recorder *self, const rf_event *event)
{
    uint32_t start = rf_recorder_close_request(self, event->message.request);

    if (start != RF_NONE) {
        rf_comm_entry *entry = rf_recorder_entry(self, start);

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
        RF_PATTERN_ALLTOALLV,  /* Alltoallv */
        RF_PATTERN_ALLTOALLV,  /* Alltoallw */
        RF_PATTERN_NXN,        /* Allreduce */
        RF_PATTERN_ALL_TO_ONE, /* Reduce */
        RF_PATTERN_NXN,        /* Reduce_scatter */
        RF_PATTERN_SCAN,       /* Scan */
        RF_PATTERN_SCAN,       /* Exscan */
        RF_PATTERN_NXN,        /* Reduce_scatter_block */
    };

    return operation < RF_COUNT_OF(patterns) ? patterns[operation] : RF_PATTERN_NONE;
}

static uint8_t flags_of_bytes(uint64_t sent, uint64_t received)
{
    return (uint8_t)((sent > 0 ? RF_SENDS_BYTES : 0) | (received > 0 ? RF_RECEIVES_BYTES : 0));
}

static void record_collective_begin(rf_recorder *self, const rf_frame *top)
{
    rf_recorder_end_call(self);
    rf_recorder_add_entry(self, RF_ENTRY_COLLECTIVE_BEGIN, top, RF_IS_ANCHOR | RF_ENDS_CALL);
    self->collective_begin = rf_recorder_last_index(self);
}

static void record_collective_end(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    const rf_collective *collective = &event->collective;
    uint32_t begin = self->collective_begin;
    uint64_t began = begin != RF_NONE ? rf_recorder_entry(self, begin)->time : self->now;

    rf_recorder_end_call(self);
    rf_comm_entry *entry =
        rf_recorder_add_entry(self, RF_ENTRY_COLLECTIVE, top, RF_IS_ANCHOR | RF_ENDS_CALL);

    entry->enter = began;
    entry->link = RF_MIN(begin, entry->link);
    entry->envelope = (rf_envelope){collective->root, event->id, 0};
    entry->pattern = (uint8_t)pattern_of(collective->operation);
    entry->flags |= flags_of_bytes(collective->bytes_sent, collective->bytes_received);
    if (begin != RF_NONE) {
        rf_recorder_entry(self, begin)->envelope = (rf_envelope){collective->root, event->id, 0};
    }
    self->collective_begin = RF_NONE;
    if (self->roles[self->guess.region + 1] != RF_CALL_FINALIZE) {
        self->guess_slot = 0;
    }
}

static void record_collective_post(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    rf_recorder_add_to_call(self, RF_ENTRY_COLLECTIVE_POST, top, 0)->link = RF_NONE;
    rf_map_put(&self->requests, event->message.request, rf_recorder_last_index(self));
}

/* Instances are numbered as they start, but only their completion says what they are. */
static void record_collective_complete(rf_recorder *self, const rf_event *event,
                                       const rf_frame *top)
{
    rf_operation operation = event->operation;
    uint32_t index = rf_recorder_close_request(self, operation.request);
    bool has_post =
        index != RF_NONE && rf_recorder_entry(self, index)->kind == RF_ENTRY_COLLECTIVE_POST;
    rf_comm_entry *entry = rf_recorder_add_to_call(self, RF_ENTRY_COLLECTIVE_COMPLETE, top, 0);

    if (!has_post) {
        entry->gap = RF_GAP_INCOMPLETE;
        return;
    }
    rf_comm_entry *post = rf_recorder_entry(self, index);

    post->envelope = (rf_envelope){operation.rank, event->id, 0};
    post->pattern = (uint8_t)pattern_of(operation.type);
    post->flags |= flags_of_bytes(operation.bytes_sent, operation.bytes_received);
    post->link = rf_recorder_last_index(self);
}

static void record_guess(rf_recorder *self)
{
    rf_recorder_end_call(self);
    rf_comm_entry *entry =
        rf_recorder_add_entry(self, RF_ENTRY_COLLECTIVE, &self->guess,
                              RF_IS_GUESSED | RF_SENDS_BYTES | RF_RECEIVES_BYTES | RF_ENDS_CALL);

    entry->enter = RF_MIN(self->guess.entered, self->now);
    if (entry->role == RF_CALL_FINALIZE) {
        entry->pattern = RF_PATTERN_FINALIZE;
        self->location_index->finalize = rf_recorder_last_index(self);
    } else {
        entry->pattern = entry->role == RF_CALL_BARRIER ? RF_PATTERN_BARRIER
                         : entry->role == RF_CALL_NXN   ? RF_PATTERN_NXN
                                                        : RF_PATTERN_ALLTOALLV;
        self->location_index->guessed_count++;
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

static void record_enter(rf_recorder *self, const rf_frame *top)
{
    rf_call_role role = self->roles[top->region + 1];

    if (role >= RF_CALL_BARRIER) {
        watch_collective_call(self, top);
    }
    if (self->blocking_slot == 0 && rf_mpi_calls_may_wait(role)) {
        self->blocking_slot = top->node + 1;
        self->blocking = *top;
        self->entries_before_blocking = self->location_index->entry_count;
        self->blocking_has_records = false;
    }
}

/* A probe needs no record: the receive that follows tells what it found. */
static void record_call_without_entries(rf_recorder *self)
{
    bool is_probe = self->roles[self->blocking.region + 1] == RF_CALL_PROBE;

    rf_recorder_end_call(self);
    rf_comm_entry *entry =
        rf_recorder_add_entry(self, is_probe ? RF_ENTRY_PROBE : RF_ENTRY_UNRECORDED,
                              &self->blocking, RF_ENDS_CALL | (is_probe ? RF_IS_GUESSED : 0));

    entry->enter = RF_MIN(self->blocking.entered, self->now);
    entry->gap = self->blocking_has_records ? RF_GAP_UNKNOWN_RECORDS : RF_GAP_NO_RECORDS;
    self->location_index->has_probes |= is_probe;
}

static void record_leave(rf_recorder *self, const rf_frame *top)
{
    if (top->node + 1 < self->call_slot) {
        rf_recorder_end_call(self);
    }
    if (top->node + 1 < self->guess_slot) {
        record_guess(self);
    }
    if (top->node + 1 < self->blocking_slot) {
        if (self->location_index->entry_count == self->entries_before_blocking) {
            record_call_without_entries(self);
        }
        self->blocking_slot = 0;
    }
}

static void record_event(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    switch (event->kind) {
    case RF_EVENT_ENTER:
        record_enter(self, top);
        rf_thread_recorder_take(self->threads, event, top);
        break;
    case RF_EVENT_LEAVE:
        record_leave(self, top);
        if (self->roles[event->id + 1] == RF_CALL_INIT && self->location_index->init_leave == 0) {
            self->location_index->init_leave = self->now;
            self->location_index->init_node = self->time_log_writer.steps->items[self->step].node;
            self->location_index->time_log_init =
                rf_time_log_writer_cut(&self->time_log_writer, self->step);
        }
        rf_thread_recorder_take(self->threads, event, top);
        break;
    case RF_EVENT_SEND:
        record_send(self, event, top);
        break;
    case RF_EVENT_SEND_COMPLETE:
        record_send_complete(self, event, top);
        break;
    case RF_EVENT_RECEIVE_POST:
        rf_recorder_add_to_call(self, RF_ENTRY_POST, top, 0);
        rf_map_put(&self->requests, event->message.request, rf_recorder_last_index(self));
        break;
    case RF_EVENT_RECEIVE:
        record_receive(self, event, top);
        break;
    case RF_EVENT_PROBE:
        record_probe(self, event, top);
        break;
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
        if (self->comm_log->pairs_all_ends) {
            record_remote_end(self, event, top);
        }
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
    case RF_EVENT_COLLECTIVE_POST:
        record_collective_post(self, event, top);
        break;
    case RF_EVENT_COLLECTIVE_COMPLETE:
        record_collective_complete(self, event, top);
        break;
    default:
        if (rf_event_is(event->kind, RF_TRAIT_THREADS)) {
            rf_thread_recorder_take(self->threads, event, top);
        } else if (rf_event_is(event->kind, RF_TRAIT_ONE_SIDED)) {
            self->blocking_has_records = true;
            rf_rma_recorder_take(self, event, top);
        }
        break;
    }
}

bool rf_recorder_take(rf_recorder *recorder, const rf_intervals *steps, rf_error *error)
{
    rf_location_index *location_index = recorder->location_index;

    if (!location_index->has_events) {
        location_index->has_events = true;
        location_index->first_time = steps->start;
    }
    if (location_index->entry_count + steps->count >= RF_NONE) {
        return rf_fail(error, "%s: has over 4 billion messages; use --no-waits",
                       recorder->comm_log->trace->locations[recorder->location].source);
    }
    rf_time_log_writer_open(&recorder->time_log_writer, steps);
    for (size_t i = 0; i < steps->mark_count; i++) {
        const rf_mark *mark = &steps->marks[i];

        recorder->step = mark->step;
        recorder->now = steps->items[mark->step].until;
        record_event(recorder, mark->event, &mark->top);
    }
    recorder->now = steps->items[steps->count - 1].until;
    rf_time_log_writer_close(&recorder->time_log_writer);
    return rf_comm_log_check(recorder->comm_log, error);
}

void rf_recorder_end(rf_recorder *recorder)
{
    rf_recorder_end_call(recorder);
    rf_time_log_writer_flush(&recorder->time_log_writer);
    recorder->location_index->time_log_end = recorder->comm_log->time_log.count;
    recorder->location_index->last_time = recorder->location_index->has_events ? recorder->now : 0;
}
