#include "formats/otf2/events.h"

#include "base/memory.h"
#include "formats/otf2/layouts.h"
#include "formats/otf2/probes.h"

void rf_otf2_translator_release(rf_otf2_translator *translator)
{
    rf_map_release(&translator->sides);
    free(translator->open.items);
    free(translator->wanted.items);
    rf_otf2_probes_release(&translator->probes);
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

int32_t rf_otf2_world_rank(rf_otf2_translator *self, uint32_t id, uint32_t peer)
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

int32_t rf_otf2_world_root(rf_otf2_translator *self, uint32_t id, uint32_t root)
{
    return root == OTF2_COLLECTIVE_ROOT_SELF ? self->rank : rf_otf2_world_rank(self, id, root);
}

uint32_t rf_otf2_take_communicator(const rf_otf2_translator *self, rf_otf2_fields *fields)
{
    OTF2_CommRef id = rf_otf2_global_id(&self->locals->comms, rf_otf2_take_32(fields));

    return rf_map_get(&self->catalog->definitions.comms.by_id, id);
}

static void add_step(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields, uint64_t time)
{
    uint32_t id = rf_otf2_take_32(fields);

    if (!fields->is_malformed) {
        rf_otf2_translate_step(self, type, id, time);
    }
}

static void add_message(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                        uint64_t time)
{
    bool is_send = type == RF_OTF2_SEND || type == RF_OTF2_ISEND;
    bool is_blocking = type == RF_OTF2_SEND || type == RF_OTF2_RECV;
    uint32_t peer = rf_otf2_take_32(fields);
    uint32_t communicator = rf_otf2_take_communicator(self, fields);
    uint32_t tag = rf_otf2_take_32(fields);
    uint64_t bytes = rf_otf2_take_64(fields);
    uint64_t request = is_blocking ? RF_NO_REQUEST : rf_otf2_take_64(fields);

    if (fields->is_malformed) {
        return;
    }
    rf_event_kind kind = is_send ? RF_EVENT_SEND : RF_EVENT_RECEIVE;

    rf_batch_add(&self->batch, kind, communicator, time)->message =
        (rf_message){rf_otf2_world_rank(self, communicator, peer), tag, bytes, request};
}

static void add_request(rf_otf2_translator *self, rf_event_kind kind, rf_otf2_fields *fields,
                        uint64_t time)
{
    uint64_t request = rf_otf2_take_64(fields);

    if (rf_event_is(kind, RF_TRAIT_FOLLOWS_REQUEST)) {
        request = rf_otf2_probes_request(&self->probes, request);
    }
    if (!fields->is_malformed) {
        rf_batch_add(&self->batch, kind, RF_NONE, time)->message = (rf_message){-1, 0, 0, request};
    }
}

static void add_collective_end(rf_otf2_translator *self, rf_otf2_fields *fields, uint64_t time)
{
    OTF2_CollectiveOp operation = rf_otf2_take_byte(fields);
    uint32_t communicator = rf_otf2_take_communicator(self, fields);
    uint32_t root = rf_otf2_take_32(fields);
    uint64_t sent = rf_otf2_take_64(fields);
    uint64_t received = rf_otf2_take_64(fields);

    if (fields->is_malformed) {
        return;
    }
    rf_batch_add(&self->batch, RF_EVENT_COLLECTIVE_END, communicator, time)->collective =
        (rf_collective){rf_otf2_world_root(self, communicator, root), operation, sent, received};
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

static void add_readings(rf_otf2_translator *self, OTF2_MetricRef id, size_t count,
                         const OTF2_Type *types, const OTF2_MetricValue *values, uint64_t time)
{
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
}

static void add_metric(rf_otf2_translator *self, rf_otf2_fields *fields, uint64_t time)
{
    OTF2_MetricRef id = rf_otf2_global_id(&self->locals->metrics, rf_otf2_take_32(fields));
    size_t count = rf_otf2_take_byte(fields);
    OTF2_Type types[UINT8_MAX];
    OTF2_MetricValue values[UINT8_MAX];

    for (size_t i = 0; i < count; i++) {
        types[i] = rf_otf2_take_byte(fields);
        values[i].unsigned_int = rf_otf2_take_64(fields);
    }
    if (!fields->is_malformed) {
        add_readings(self, id, count, types, values, time);
    }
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
        rf_otf2_add_step(self, RF_EVENT_LEAVE, region_at(self, &previous, depth), time);
    }
    for (size_t depth = kept; depth < self->wanted.count; depth++) {
        rf_otf2_add_step(self, RF_EVENT_ENTER, region_at(self, &self->wanted, depth), time);
    }
    self->open = self->wanted;
    self->wanted = previous;
}

/* An unwind distance of n says that n - 1 frames were entered since the last record. */
static size_t fresh_frames(uint32_t distance)
{
    return distance == 0 || distance == OTF2_UNDEFINED_UINT32 ? 0 : distance - 1;
}

static void add_context(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                        uint64_t time)
{
    OTF2_CallingContextRef id = rf_otf2_global_id(&self->locals->contexts, rf_otf2_take_32(fields));
    size_t fresh = type == RF_OTF2_CONTEXT_LEAVE ? 0 : fresh_frames(rf_otf2_take_32(fields));

    if (fields->is_malformed) {
        return;
    }
    if (type == RF_OTF2_CONTEXT_ENTER) {
        move_to(self, id, RF_MAX(fresh, 1), time);
    } else if (type == RF_OTF2_CONTEXT_SAMPLE) {
        move_to(self, id, fresh, time);
    } else if (context_of(self, id)) {
        move_to(self, context_of(self, id)->parent, 0, time);
    } else {
        self->undefined_records++;
    }
}

static void add_marker(rf_otf2_translator *self, rf_marker marker, uint64_t time)
{
    rf_batch_add(&self->batch, RF_EVENT_MARKER, marker, time);
}

static void add_switch(rf_otf2_translator *self, rf_otf2_fields *fields, uint64_t time)
{
    bool is_on = rf_otf2_take_byte(fields) == OTF2_MEASUREMENT_ON;

    if (!fields->is_malformed) {
        add_marker(self, is_on ? RF_MARKER_MEASUREMENT_ON : RF_MARKER_MEASUREMENT_OFF, time);
    }
}

bool rf_otf2_translate(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                       uint64_t time)
{
    switch (type) {
    case RF_OTF2_ENTER:
    case RF_OTF2_LEAVE:
        add_step(self, type, fields, time);
        break;
    case RF_OTF2_SEND:
    case RF_OTF2_ISEND:
    case RF_OTF2_RECV:
    case RF_OTF2_IRECV:
        add_message(self, type, fields, time);
        break;
    case RF_OTF2_ISEND_COMPLETE:
        add_request(self, RF_EVENT_SEND_COMPLETE, fields, time);
        break;
    case RF_OTF2_IRECV_REQUEST:
        add_request(self, RF_EVENT_RECEIVE_POST, fields, time);
        break;
    case RF_OTF2_REQUEST_TEST:
        add_request(self, RF_EVENT_REQUEST_TEST, fields, time);
        break;
    case RF_OTF2_REQUEST_CANCELLED:
        add_request(self, RF_EVENT_REQUEST_CANCEL, fields, time);
        break;
    case RF_OTF2_COLLECTIVE_BEGIN:
        rf_batch_add(&self->batch, RF_EVENT_COLLECTIVE_BEGIN, RF_NONE, time);
        break;
    case RF_OTF2_COLLECTIVE_END:
        add_collective_end(self, fields, time);
        break;
    case RF_OTF2_METRIC:
        add_metric(self, fields, time);
        break;
    case RF_OTF2_CONTEXT_ENTER:
    case RF_OTF2_CONTEXT_LEAVE:
    case RF_OTF2_CONTEXT_SAMPLE:
        add_context(self, type, fields, time);
        break;
    case RF_OTF2_MEASUREMENT_ON_OFF:
        add_switch(self, fields, time);
        break;
    case RF_OTF2_PROGRAM_BEGIN:
        add_marker(self, RF_MARKER_PROGRAM_BEGIN, time);
        break;
    case RF_OTF2_PROGRAM_END:
        add_marker(self, RF_MARKER_PROGRAM_END, time);
        break;
    case RF_OTF2_COLLECTIVE_REQUEST:
        add_request(self, RF_EVENT_COLLECTIVE_POST, fields, time);
        break;
    case RF_OTF2_PROBE:
    case RF_OTF2_MRECV:
    case RF_OTF2_IMRECV_REQUEST:
    case RF_OTF2_IMRECV:
        rf_otf2_probes_translate(self, type, fields, time);
        break;
    case RF_OTF2_BUFFER_FLUSH:
        add_marker(self, RF_MARKER_BUFFER_FLUSH, time);
        break;
    case RF_OTF2_ATTRIBUTE_LIST: /* a part of the next record */
        break;
    default:
        self->unknown_records += !rf_otf2_layouts_translate(self, type, fields, time);
        self->has_newer_records |= type > RF_OTF2_IMRECV;
    }
    return !fields->is_malformed;
}
