#include "formats/otf2/events.h"

#include "base/memory.h"

/* libotf2 fixes the callbacks' parameters, most of which are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define EVENT_PARAMETERS                                                            \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *state, \
        OTF2_AttributeList *attributes

void rf_otf2_translator_release(rf_otf2_translator *translator)
{
    rf_map_release(&translator->sides);
    free(translator->open.items);
    free(translator->wanted.items);
}

static OTF2_CallbackCode end_record(rf_otf2_translator *self)
{
    self->known_records++;
    return self->batch.ok ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

static inline void add_step(rf_otf2_translator *self, rf_event_kind kind, OTF2_RegionRef id,
                            uint64_t time)
{
    uint32_t region = rf_otf2_region_of(self->catalog, id);

    if (region != RF_NONE) {
        rf_batch_add(&self->batch, kind, region, time);
    } else {
        self->undefined_records++;
    }
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    add_step(state, RF_EVENT_ENTER, region, time);
    return end_record(state);
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    add_step(state, RF_EVENT_LEAVE, region, time);
    return end_record(state);
}

static bool is_in_first_group(rf_otf2_translator *self, uint32_t id)
{
    const rf_communicator *communicator = &self->trace->communicators[id];
    uint32_t side = rf_map_get(&self->sides, id);

    if (side == RF_NONE) {
        side = false;
        for (size_t i = 0; i < communicator->first_group_size; i++) {
            side |= communicator->members[i] == self->rank;
        }
        rf_map_put(&self->sides, id, side);
    }
    return side;
}

static int32_t world_rank(rf_otf2_translator *self, uint32_t id, uint32_t peer)
{
    if (id == RF_NONE || peer > INT32_MAX) {
        return -1;
    }
    const rf_communicator *communicator = &self->trace->communicators[id];
    size_t first = 0;
    size_t end = communicator->first_group_size;

    if (communicator->kind == RF_COMMUNICATOR_SELF) {
        return self->rank;
    }
    if (self->catalog->has_world_peers[id]) {
        return (int32_t)peer;
    }
    if (communicator->kind == RF_COMMUNICATOR_INTER && is_in_first_group(self, id)) {
        first = end;
        end = communicator->member_count;
    }
    return first + peer < end ? communicator->members[first + peer] : -1;
}

static uint32_t communicator_of(const rf_otf2_translator *self, OTF2_CommRef comm)
{
    return rf_map_get(&self->catalog->definitions.comms.by_id, comm);
}

/* `message.peer` comes as a rank in the communicator. */
static OTF2_CallbackCode add_message(rf_otf2_translator *self, rf_event_kind kind, uint64_t time,
                                     OTF2_CommRef comm, rf_message message)
{
    uint32_t communicator = communicator_of(self, comm);

    message.peer = world_rank(self, communicator, (uint32_t)message.peer);
    rf_batch_add(&self->batch, kind, communicator, time)->message = message;
    return end_record(self);
}

static OTF2_CallbackCode on_send(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes)
{
    return add_message(state, RF_EVENT_SEND, time, comm,
                       (rf_message){(int32_t)peer, tag, bytes, RF_NO_REQUEST});
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    return add_message(state, RF_EVENT_SEND, time, comm,
                       (rf_message){(int32_t)peer, tag, bytes, request});
}

static OTF2_CallbackCode on_receive(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef comm,
                                    uint32_t tag, uint64_t bytes)
{
    return add_message(state, RF_EVENT_RECEIVE, time, comm,
                       (rf_message){(int32_t)peer, tag, bytes, RF_NO_REQUEST});
}

static OTF2_CallbackCode on_ireceive(EVENT_PARAMETERS, uint32_t peer, OTF2_CommRef comm,
                                     uint32_t tag, uint64_t bytes, uint64_t request)
{
    return add_message(state, RF_EVENT_RECEIVE, time, comm,
                       (rf_message){(int32_t)peer, tag, bytes, request});
}

static OTF2_CallbackCode add_request(rf_otf2_translator *self, rf_event_kind kind, uint64_t time,
                                     uint64_t request)
{
    rf_batch_add(&self->batch, kind, RF_NONE, time)->message = (rf_message){-1, 0, 0, request};
    return end_record(self);
}

static OTF2_CallbackCode on_send_complete(EVENT_PARAMETERS, uint64_t request)
{
    return add_request(state, RF_EVENT_SEND_COMPLETE, time, request);
}

static OTF2_CallbackCode on_receive_post(EVENT_PARAMETERS, uint64_t request)
{
    return add_request(state, RF_EVENT_RECEIVE_POST, time, request);
}

static OTF2_CallbackCode on_request_test(EVENT_PARAMETERS, uint64_t request)
{
    return add_request(state, RF_EVENT_REQUEST_TEST, time, request);
}

static OTF2_CallbackCode on_request_cancel(EVENT_PARAMETERS, uint64_t request)
{
    return add_request(state, RF_EVENT_REQUEST_CANCEL, time, request);
}

static OTF2_CallbackCode on_collective_begin(EVENT_PARAMETERS)
{
    rf_otf2_translator *self = state;

    rf_batch_add(&self->batch, RF_EVENT_COLLECTIVE_BEGIN, RF_NONE, time);
    return end_record(self);
}

static OTF2_CallbackCode on_collective_end(EVENT_PARAMETERS, OTF2_CollectiveOp operation,
                                           OTF2_CommRef comm, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    rf_otf2_translator *self = state;
    uint32_t communicator = communicator_of(self, comm);
    int32_t world_root =
        root == OTF2_COLLECTIVE_ROOT_SELF ? self->rank : world_rank(self, communicator, root);

    rf_batch_add(&self->batch, RF_EVENT_COLLECTIVE_END, communicator, time)->collective =
        (rf_collective){world_root, operation, sent, received};
    return end_record(self);
}

static rf_reading reading_of(OTF2_Type type, OTF2_MetricValue value, double scale)
{
    if (type == OTF2_TYPE_DOUBLE) {
        return (rf_reading){value.floating_point * scale, 0, false};
    }
    if (type == OTF2_TYPE_UINT64 && value.unsigned_int > INT64_MAX) {
        return (rf_reading){(double)value.unsigned_int * scale, 0, false};
    }
    return (rf_reading){(double)value.signed_int * scale, value.signed_int, scale == 1};
}

static OTF2_CallbackCode on_metric(EVENT_PARAMETERS, OTF2_MetricRef id, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    rf_otf2_translator *self = state;
    const rf_otf2_definitions *all = &self->catalog->definitions;
    const rf_otf2_metric *metric = rf_otf2_find(&all->metrics, id);

    if (metric && metric->instance_of != OTF2_UNDEFINED_METRIC) {
        metric = rf_otf2_find(&all->metrics, metric->instance_of);
    }
    for (size_t i = 0; i < count; i++) {
        if (!metric || i >= metric->member_count || metric->counters[i] == RF_NONE) {
            self->undefined_records++;
            break;
        }
        const rf_otf2_metric_member *member =
            rf_otf2_find(&all->metric_members, metric->members[i]);
        rf_reading reading = reading_of(types[i], values[i], member->scale);
        uint32_t counter = metric->counters[i];

        if (self->trace->counters.items[counter].kind == RF_METRIC_TOTAL) {
            rf_batch_add_counter(&self->batch, counter, time, reading);
        } else {
            rf_batch_add(&self->batch, RF_EVENT_USER_EVENT, counter, time)->reading = reading;
        }
    }
    return end_record(self);
}

static const rf_otf2_context *context_of(const rf_otf2_translator *self, OTF2_CallingContextRef id)
{
    return rf_otf2_find(&self->catalog->definitions.contexts, id);
}

/* Sets `wanted` to the path from the root to `id`. */
static void trace_back(rf_otf2_translator *self, OTF2_CallingContextRef id)
{
    rf_otf2_stack *path = &self->wanted;
    size_t most = self->catalog->definitions.contexts.count; /* in case the parents form a cycle */

    for (path->count = 0; context_of(self, id) && path->count < most;
         id = context_of(self, id)->parent) {
        RF_RESERVE(path->items, path->capacity, path->count + 1);
        path->items[path->count++] = id;
    }
    for (size_t i = 0; i < path->count / 2; i++) {
        OTF2_CallingContextRef swapped = path->items[i];

        path->items[i] = path->items[path->count - 1 - i];
        path->items[path->count - 1 - i] = swapped;
    }
}

static OTF2_RegionRef region_at(const rf_otf2_translator *self, const rf_otf2_stack *stack,
                                size_t depth)
{
    return context_of(self, stack->items[depth])->region;
}

/* Leaves and enters regions until the stack is that of `id`, whose last `fresh` frames are new. */
static void move_to(rf_otf2_translator *self, OTF2_CallingContextRef id, size_t fresh,
                    uint64_t time)
{
    rf_otf2_stack previous = self->open;
    size_t kept = 0;

    trace_back(self, id);
    while (kept < previous.count && kept + fresh < self->wanted.count &&
           region_at(self, &previous, kept) == region_at(self, &self->wanted, kept)) {
        kept++;
    }
    for (size_t depth = previous.count; depth-- > kept;) {
        add_step(self, RF_EVENT_LEAVE, region_at(self, &previous, depth), time);
    }
    for (size_t depth = kept; depth < self->wanted.count; depth++) {
        add_step(self, RF_EVENT_ENTER, region_at(self, &self->wanted, depth), time);
    }
    self->open = self->wanted;
    self->wanted = previous;
}

/* An unwind distance of n says that n - 1 frames were entered since the last record. */
static size_t fresh_frames(uint32_t distance)
{
    return distance == 0 || distance == OTF2_UNDEFINED_UINT32 ? 0 : distance - 1;
}

static OTF2_CallbackCode on_context_enter(EVENT_PARAMETERS, OTF2_CallingContextRef id,
                                          uint32_t distance)
{
    move_to(state, id, RF_MAX(fresh_frames(distance), 1), time);
    return end_record(state);
}

static OTF2_CallbackCode on_context_sample(EVENT_PARAMETERS, OTF2_CallingContextRef id,
                                           uint32_t distance, OTF2_InterruptGeneratorRef generator)
{
    move_to(state, id, fresh_frames(distance), time);
    return end_record(state);
}

static OTF2_CallbackCode on_context_leave(EVENT_PARAMETERS, OTF2_CallingContextRef id)
{
    rf_otf2_translator *self = state;
    const rf_otf2_context *context = context_of(self, id);

    if (context) {
        move_to(self, context->parent, 0, time);
    } else {
        self->undefined_records++;
    }
    return end_record(self);
}

static OTF2_CallbackCode add_marker(rf_otf2_translator *self, rf_marker marker, uint64_t time)
{
    rf_batch_add(&self->batch, RF_EVENT_MARKER, marker, time);
    return end_record(self);
}

static OTF2_CallbackCode on_program_begin(EVENT_PARAMETERS, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments)
{
    return add_marker(state, RF_MARKER_PROGRAM_BEGIN, time);
}

static OTF2_CallbackCode on_program_end(EVENT_PARAMETERS, int64_t status)
{
    return add_marker(state, RF_MARKER_PROGRAM_END, time);
}

static OTF2_CallbackCode on_fork(EVENT_PARAMETERS, OTF2_Paradigm paradigm, uint32_t threads)
{
    return add_marker(state, RF_MARKER_THREAD_FORK, time);
}

static OTF2_CallbackCode on_join(EVENT_PARAMETERS, OTF2_Paradigm paradigm)
{
    return add_marker(state, RF_MARKER_THREAD_JOIN, time);
}

static OTF2_CallbackCode on_team_begin(EVENT_PARAMETERS, OTF2_CommRef team)
{
    return add_marker(state, RF_MARKER_TEAM_BEGIN, time);
}

static OTF2_CallbackCode on_team_end(EVENT_PARAMETERS, OTF2_CommRef team)
{
    return add_marker(state, RF_MARKER_TEAM_END, time);
}

static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_MeasurementMode mode)
{
    bool is_on = mode == OTF2_MEASUREMENT_ON;

    return add_marker(state, is_on ? RF_MARKER_MEASUREMENT_ON : RF_MARKER_MEASUREMENT_OFF, time);
}

static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp end)
{
    return add_marker(state, RF_MARKER_BUFFER_FLUSH, time);
}

OTF2_EvtReaderCallbacks *rf_otf2_create_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_ireceive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_send_complete);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_receive_post);
    OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback(callbacks, on_request_test);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_request_cancel);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_context_sample);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(callbacks, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadJoinCallback(callbacks, on_join);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(callbacks, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(callbacks, on_team_end);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    return callbacks;
}
