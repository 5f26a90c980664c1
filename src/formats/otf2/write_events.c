#include "formats/otf2/write_events.h"

#include "base/memory.h"
#include "formats/otf2/write_sync.h"

/* TAU wraps MPI's negative ranks to just below 2^16. Beyond the known ranks, these are no peers. */
enum { MIN_WRAPPED_RANK = UINT16_MAX - 3 };

/* A world rank as OTF2 has it. */
typedef struct {
    OTF2_CommRef communicator;
    uint32_t rank;
} address;

bool rf_otf2_spans_world(const rf_communicator *communicator)
{
    bool is_named_so = strcmp(communicator->name, "MPI_COMM_WORLD") == 0;

    for (size_t i = 0; is_named_so && i < communicator->member_count; i++) {
        is_named_so = (size_t)communicator->members[i] == i;
    }
    return communicator->kind == RF_COMMUNICATOR_INTRA && !communicator->threads &&
           (is_named_so || communicator->member_count == 0);
}

rf_otf2_event_writer rf_otf2_event_writer_create(rf_otf2_archive *archive, rf_trace *trace,
                                                 rf_event_counts *event_counts)
{
    size_t count = trace->location_count;
    rf_otf2_usage usage = {
        .world_size = count > 0 ? (int64_t)trace->locations[count - 1].rank + 1 : 0,
        .earliest = trace->start_time,
        .uses_communicator = rf_allocate_zeroed(trace->communicator_count + 1, sizeof(int64_t)),
        .counter_types = rf_allocate_zeroed(trace->counters.count, sizeof(int64_t)),
    };
    rf_otf2_event_writer writer = {archive, trace, event_counts, usage};

    writer.known_world_size = usage.world_size;
    writer.is_indexed = rf_allocate_zeroed(trace->communicator_count, sizeof(bool));
    writer.spans_world = rf_allocate(trace->communicator_count, sizeof(bool));
    for (size_t i = 0; i < trace->communicator_count; i++) {
        writer.spans_world[i] = rf_otf2_spans_world(&trace->communicators[i]);
        if (writer.spans_world[i]) {
            writer.known_world_size =
                RF_MAX(writer.known_world_size, (int64_t)trace->communicators[i].member_count);
            usage.uses_communicator[i] = trace->communicators[i].member_count > 0;
        }
    }
    for (size_t i = 0; i < trace->window_count; i++) {
        usage.uses_communicator[RF_MIN(trace->windows[i].communicator, trace->communicator_count)] =
            true;
    }
    writer.usage.world_size = writer.known_world_size;
    return writer;
}

void rf_otf2_event_writer_release(rf_otf2_event_writer *writer)
{
    free(writer->usage.uses_communicator);
    free(writer->usage.counter_types);
    free(writer->is_indexed);
    free(writer->spans_world);
    rf_map_release(&writer->members);
}

/* RF_NONE if it is no member. */
static uint32_t place_of(rf_otf2_event_writer *self, uint32_t id, int32_t rank)
{
    const rf_communicator *communicator = &self->trace->communicators[id];

    id = communicator->original;
    for (size_t i = 0; !self->is_indexed[id] && i < communicator->member_count; i++) {
        rf_map_put(&self->members, rf_map_pair(id, (uint32_t)communicator->members[i]),
                   (uint32_t)i);
    }
    self->is_indexed[id] = true;
    return rf_map_get(&self->members, rf_map_pair(id, (uint32_t)rank));
}

/* In an inter-communicator, each group counts from 0. */
static uint32_t rank_in(rf_otf2_event_writer *self, uint32_t id, int32_t world_rank)
{
    const rf_communicator *communicator = &self->trace->communicators[id];

    if (self->spans_world[id]) {
        return (uint32_t)world_rank;
    }
    if (communicator->kind == RF_COMMUNICATOR_SELF) {
        return world_rank == self->rank ? 0 : RF_NONE;
    }
    uint32_t place = place_of(self, id, world_rank);
    bool is_in_second = place != RF_NONE && place >= communicator->first_group_size;

    return is_in_second ? place - (uint32_t)communicator->first_group_size : place;
}

/* `world_rank` is -1 for a collective that has no root. */
static address address_of(rf_otf2_event_writer *self, uint32_t id, int32_t world_rank)
{
    address found = {id, OTF2_UNDEFINED_UINT32};

    if (id != RF_NONE && world_rank >= 0) {
        found.rank = rank_in(self, id, world_rank);
    }
    if (id == RF_NONE || (world_rank >= 0 && found.rank == RF_NONE)) {
        found = (address){(OTF2_CommRef)self->trace->communicator_count, (uint32_t)world_rank};
        self->strayed++;
    }
    self->usage.uses_communicator[found.communicator] = true;
    self->usage.world_size = RF_MAX(self->usage.world_size, (int64_t)world_rank + 1);
    return found;
}

static bool is_rank(const rf_otf2_event_writer *self, int32_t rank)
{
    return rank >= 0 && (rank < self->known_world_size || rank < MIN_WRAPPED_RANK);
}

static OTF2_ErrorCode write_message(rf_otf2_event_writer *self, const rf_event *event)
{
    rf_message message = event->message;
    address peer = address_of(self, event->id, message.peer);
    bool is_send = event->kind == RF_EVENT_SEND;

    if (message.request == RF_NO_REQUEST) {
        return (is_send ? OTF2_EvtWriter_MpiSend
                        : OTF2_EvtWriter_MpiRecv)(self->records, NULL, event->time, peer.rank,
                                                  peer.communicator, message.tag, message.bytes);
    }
    return (is_send ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
        self->records, NULL, event->time, peer.rank, peer.communicator, message.tag, message.bytes,
        message.request);
}

static address address_of_root(rf_otf2_event_writer *self, uint32_t id, int32_t world_rank)
{
    address root = address_of(self, id, is_rank(self, world_rank) ? world_rank : -1);

    if (root.communicator == id && world_rank == self->rank &&
        self->trace->communicators[id].kind == RF_COMMUNICATOR_INTER) {
        root.rank = OTF2_COLLECTIVE_ROOT_SELF;
    }
    return root;
}

static OTF2_ErrorCode write_collective_end(rf_otf2_event_writer *self, const rf_event *event)
{
    rf_collective collective = event->collective;
    address root = address_of_root(self, event->id, collective.root);

    return OTF2_EvtWriter_MpiCollectiveEnd(
        self->records, NULL, event->time, (OTF2_CollectiveOp)collective.operation,
        root.communicator, root.rank, collective.bytes_sent, collective.bytes_received);
}

static OTF2_ErrorCode write_collective_complete(rf_otf2_event_writer *self, const rf_event *event)
{
    rf_operation operation = event->operation;
    address root = address_of_root(self, event->id, operation.rank);

    return OTF2_EvtWriter_NonBlockingCollectiveComplete(
        self->records, NULL, event->time, operation.type, root.communicator, root.rank,
        rf_operation_bytes(operation.bytes_sent), rf_operation_bytes(operation.bytes_received),
        operation.request);
}

/* Score-P's counters are unsigned. A user event may be negative next time. */
static OTF2_ErrorCode write_reading(rf_otf2_event_writer *self, const rf_event *event)
{
    OTF2_MetricValue value = {.signed_int = event->reading.integer};
    int64_t type = RF_OTF2_SIGNED;

    if (!event->reading.is_integer) {
        value.floating_point = event->reading.value;
        type = RF_OTF2_REAL;
    } else if (event->kind == RF_EVENT_COUNTER && event->reading.integer >= 0) {
        type = RF_OTF2_UNSIGNED;
    }
    OTF2_Type record_type = rf_otf2_value_type(type);

    self->usage.counter_types[event->id] = RF_MAX(self->usage.counter_types[event->id], type);
    return OTF2_EvtWriter_Metric(self->records, NULL, event->time, event->id, 1, &record_type,
                                 &value);
}

/*
 * False if it cannot be written. A program's begin and end must be the first and last record of
 * its first thread, so the end waits. Metadata is among the definitions.
 */
static bool write_marker(rf_otf2_event_writer *self, const rf_event *event, bool is_first)
{
    if (event->id == RF_MARKER_PROGRAM_BEGIN && is_first && self->may_begin_program) {
        rf_otf2_check(self->archive, OTF2_EvtWriter_ProgramBegin(self->records, NULL, event->time,
                                                                 RF_OTF2_EMPTY_STRING, 0, NULL));
        self->has_begun_program = true;
    } else if (event->id == RF_MARKER_PROGRAM_END && self->has_begun_program &&
               !self->has_ended_program) {
        self->has_ended_program = true;
    } else if (event->id == RF_MARKER_MEASUREMENT_ON || event->id == RF_MARKER_MEASUREMENT_OFF) {
        OTF2_MeasurementMode mode =
            event->id == RF_MARKER_MEASUREMENT_ON ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF;

        rf_otf2_check(self->archive,
                      OTF2_EvtWriter_MeasurementOnOff(self->records, NULL, event->time, mode));
    } else if (event->id != RF_MARKER_METADATA) {
        self->event_counts->lost_markers[event->id]++;
        return false;
    }
    return true;
}

static OTF2_ErrorCode write_record(rf_otf2_event_writer *self, const rf_event *event)
{
    OTF2_EvtWriter *records = self->records;

    switch (event->kind) {
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
        return write_message(self, event);
    case RF_EVENT_SEND_COMPLETE:
        return OTF2_EvtWriter_MpiIsendComplete(records, NULL, event->time, event->message.request);
    case RF_EVENT_RECEIVE_POST:
        return OTF2_EvtWriter_MpiIrecvRequest(records, NULL, event->time, event->message.request);
    case RF_EVENT_REQUEST_TEST:
        return OTF2_EvtWriter_MpiRequestTest(records, NULL, event->time, event->message.request);
    case RF_EVENT_REQUEST_CANCEL:
        return OTF2_EvtWriter_MpiRequestCancelled(records, NULL, event->time,
                                                  event->message.request);
    case RF_EVENT_COLLECTIVE_BEGIN:
        return OTF2_EvtWriter_MpiCollectiveBegin(records, NULL, event->time);
    case RF_EVENT_COLLECTIVE_END:
        return write_collective_end(self, event);
    case RF_EVENT_COLLECTIVE_POST:
        return OTF2_EvtWriter_NonBlockingCollectiveRequest(records, NULL, event->time,
                                                           event->message.request);
    case RF_EVENT_COLLECTIVE_COMPLETE:
        return write_collective_complete(self, event);
    case RF_EVENT_COUNTER:
    case RF_EVENT_USER_EVENT:
        return write_reading(self, event);
    case RF_EVENT_TEAM_BEGIN:
    case RF_EVENT_TEAM_END:
    case RF_EVENT_TASK_CREATE:
    case RF_EVENT_TASK_SWITCH:
    case RF_EVENT_TASK_COMPLETE:
        if (event->id != RF_NONE) {
            self->usage.uses_communicator[event->id] = true;
        }
        return rf_otf2_write_thread_event(records, event);
    default:
        return rf_event_is(event->kind, RF_TRAIT_THREADS)
                   ? rf_otf2_write_thread_event(records, event)
                   : rf_otf2_write_one_sided(records, event);
    }
}

/* Probes came with OTF2 3.2, which few sites have. A matched one survives as its post. */
static bool has_record(const rf_otf2_event_writer *self, const rf_event *event)
{
    switch (event->kind) {
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
        return is_rank(self, event->message.peer);
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
    case RF_EVENT_PROBE:
    case RF_EVENT_GPU_LAUNCH:
    case RF_EVENT_GPU_START:
    case RF_EVENT_GROUP_COLLECTIVE:
    case RF_EVENT_STEP:
        return false;
    default:
        return true;
    }
}

/* Anything but an enter or leave. False if it cannot be written. */
static bool write_other(rf_otf2_event_writer *self, const rf_event *event, bool is_first)
{
    if (event->kind == RF_EVENT_MARKER) {
        return write_marker(self, event, is_first);
    }
    if (!has_record(self, event)) {
        return false;
    }
    rf_otf2_check(self->archive, write_record(self, event));
    return true;
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    rf_otf2_event_writer *self = state;
    rf_otf2_archive *archive = self->archive;

    for (size_t i = 0; i < count && archive->fault == OTF2_SUCCESS; i++) {
        const rf_event *event = &events[i];

        if (event->kind == RF_EVENT_ENTER) {
            archive->fault = OTF2_EvtWriter_Enter(self->records, NULL, event->time, event->id);
        } else if (event->kind == RF_EVENT_LEAVE) {
            archive->fault = OTF2_EvtWriter_Leave(self->records, NULL, event->time, event->id);
        } else if (!write_other(self, event, i == 0)) {
            continue;
        }
        self->event_counts->kinds[event->kind].written++;
    }
    if (count > 0) {
        self->may_begin_program = false;
        self->last_time = events[count - 1].time;
        self->usage.earliest = RF_MIN(self->usage.earliest, events[0].time);
        self->usage.latest = RF_MAX(self->usage.latest, self->last_time);
    }
    return rf_otf2_archive_is_sound(archive, error);
}

/* Readers want an end for every begin, also after a kill or a cut. */
static void end_program(rf_otf2_event_writer *self)
{
    if (!self->has_begun_program) {
        return;
    }
    rf_otf2_check(self->archive, OTF2_EvtWriter_ProgramEnd(self->records, NULL, self->last_time,
                                                           OTF2_UNDEFINED_INT64));
    self->event_counts->kinds[RF_EVENT_MARKER].added += !self->has_ended_program;
    self->event_counts->kinds[RF_EVENT_MARKER].written += !self->has_ended_program;
}

bool rf_otf2_write_events(rf_otf2_event_writer *writer, size_t location, uint64_t *count,
                          rf_error *error)
{
    const rf_trace_location *facts = &writer->trace->locations[location];

    writer->records =
        rf_otf2_open_events(writer->archive, rf_otf2_location_id(facts->rank, facts->thread));
    if (!writer->records) {
        return rf_otf2_archive_is_sound(writer->archive, error);
    }
    writer->rank = facts->rank;
    writer->may_begin_program = location == 0 || facts[-1].rank != facts->rank;
    writer->has_begun_program = false;
    writer->has_ended_program = false;
    if (!rf_trace_read(writer->trace, location, (rf_event_sink){take, writer}, error)) {
        return false;
    }
    end_program(writer);
    *count = rf_otf2_close_events(writer->archive, writer->records);
    return rf_otf2_archive_is_sound(writer->archive, error);
}
