#include "formats/viewers/perfetto/perfetto.h"

#include "base/memory.h"
#include "base/protobuf.h"
#include "formats/common/tracks.h"
#include "formats/viewers/perfetto/wire.h"
#include "io/deflate.h"

/* No packet is longer, apart from its texts. */
enum { PACKET_BYTES = 160 };

/* Perfetto asks that no compressed packet exceed 512 KB. */
enum { MAX_BYTES_TO_COMPRESS = 500000 };

/* The viewer needs about 140 bytes an event, and can have 4 GB at best. */
enum { MAX_EVENTS = 20000000 };

/* Interned ids start at 1. The names of the four kinds of instants come before the regions. */
enum { SEND_NAME = 2, RECEIVE_NAME, REMOTE_SEND_NAME, REMOTE_RECEIVE_NAME, FIRST_REGION_NAME };
enum { PEER = 1, TAG, BYTES, ORIGIN };

static const uint8_t instant_names[RF_EVENT_KIND_COUNT] = {
    [RF_EVENT_SEND] = SEND_NAME,
    [RF_EVENT_RECEIVE] = RECEIVE_NAME,
    [RF_EVENT_REMOTE_SEND] = REMOTE_SEND_NAME,
    [RF_EVENT_REMOTE_RECEIVE] = REMOTE_RECEIVE_NAME,
};

/* A location has a track for itself, one for its rank, and one for each counter. */
enum { THREAD_TRACK = 1, PROCESS_TRACK, FIRST_COUNTER_TRACK };

/* Each location is a sequence of packets, with its own interned names. */
typedef struct {
    rf_tracks tracks;
    uint32_t sequence;
    uint32_t *categories; /* by region; 0 for none */

    /* The sequence that last described each. */
    uint32_t *region_sequences;
    uint32_t *category_sequences;
    uint32_t *counter_sequences;

    /* An enter that ends a batch waits for the next event, which may give it an arrow. */
    bool has_held;
    rf_event held;

    rf_deflater *deflater;
    rf_buffer compressed;
    rf_buffer packed;
} encoder;

static uint8_t *make_room(rf_buffer *out, size_t bytes)
{
    return rf_buffer_extend(out, bytes);
}

static void give_back_room(rf_buffer *out, const uint8_t *end)
{
    out->length = (size_t)((const char *)end - out->data);
}

static uint64_t track_of(const encoder *self, uint64_t track)
{
    return self->tracks.location * (self->tracks.trace->counters.count + PROCESS_TRACK) + track;
}

/* For a packet that is not an event. Returns where its content starts. */
static uint8_t *open_packet(encoder *self, size_t text_bytes)
{
    return rf_protobuf_put_begin(make_room(&self->tracks.out, PACKET_BYTES + text_bytes),
                                 TRACE_PACKET);
}

static void close_packet(encoder *self, uint8_t *packet, uint8_t *at)
{
    at = rf_protobuf_put_integer(at, PACKET_SEQUENCE, self->sequence);
    give_back_room(&self->tracks.out, rf_protobuf_put_end(packet, at));
}

static void intern(encoder *self, unsigned table, uint64_t id, const char *text)
{
    uint8_t *packet = open_packet(self, strlen(text));
    uint8_t *data = rf_protobuf_put_begin(
        rf_protobuf_put_integer(packet, PACKET_FLAGS, NEEDS_STATE), PACKET_INTERNED);
    uint8_t *entry = rf_protobuf_put_begin(data, table);
    uint8_t *at = rf_protobuf_put_bytes(rf_protobuf_put_integer(entry, ENTRY_ID, id), ENTRY_TEXT,
                                        rf_span_of(text));

    close_packet(self, packet, rf_protobuf_put_end(data, rf_protobuf_put_end(entry, at)));
}

static void start_sequence(encoder *self)
{
    uint8_t *packet = open_packet(self, 0);
    uint8_t *defaults = rf_protobuf_put_begin(
        rf_protobuf_put_integer(packet, PACKET_FLAGS, CLEARS_STATE), PACKET_DEFAULTS);
    uint8_t *of_events = rf_protobuf_put_begin(defaults, DEFAULTS_OF_EVENTS);
    uint8_t *at = rf_protobuf_put_integer(of_events, EVENT_TRACK, track_of(self, THREAD_TRACK));

    close_packet(self, packet, rf_protobuf_put_end(defaults, rf_protobuf_put_end(of_events, at)));
    for (unsigned kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        if (instant_names[kind] > 0) {
            intern(self, INTERNED_EVENT_NAME, instant_names[kind],
                   rf_event_kind_name((rf_event_kind)kind));
        }
    }
    intern(self, INTERNED_ANNOTATION_NAME, PEER, "peer");
    intern(self, INTERNED_ANNOTATION_NAME, TAG, "tag");
    intern(self, INTERNED_ANNOTATION_NAME, BYTES, "bytes");
    intern(self, INTERNED_ANNOTATION_NAME, ORIGIN, "rank");
}

static void describe_thread(encoder *self)
{
    char *name = rf_tracks_thread_name(&self->tracks);
    uint8_t *packet = open_packet(self, strlen(name));
    uint8_t *track = rf_protobuf_put_begin(packet, PACKET_TRACK);
    uint8_t *thread = rf_protobuf_put_begin(
        rf_protobuf_put_integer(track, TRACK_UUID, track_of(self, THREAD_TRACK)), TRACK_THREAD);
    uint8_t *at = rf_protobuf_put_integer(thread, PROCESS_ID, rf_tracks_process_id(&self->tracks));

    at = rf_protobuf_put_integer(at, THREAD_ID, rf_tracks_thread_id(&self->tracks));
    at = rf_protobuf_put_bytes(at, THREAD_NAME, rf_span_of(name));
    close_packet(self, packet, rf_protobuf_put_end(track, rf_protobuf_put_end(thread, at)));
    free(name);
}

static void describe_process(encoder *self)
{
    char *name = rf_tracks_process_name(&self->tracks);
    uint8_t *packet = open_packet(self, strlen(name));
    uint8_t *track = rf_protobuf_put_begin(packet, PACKET_TRACK);
    uint8_t *process = rf_protobuf_put_begin(
        rf_protobuf_put_integer(track, TRACK_UUID, track_of(self, PROCESS_TRACK)), TRACK_PROCESS);
    uint8_t *at = rf_protobuf_put_integer(process, PROCESS_ID, rf_tracks_process_id(&self->tracks));

    at = rf_protobuf_put_bytes(at, PROCESS_NAME, rf_span_of(name));
    close_packet(self, packet, rf_protobuf_put_end(track, rf_protobuf_put_end(process, at)));
    free(name);
}

static void describe_counter(encoder *self, uint32_t id)
{
    const rf_metric *metric = &self->tracks.trace->counters.items[id];
    uint8_t *packet = open_packet(self, strlen(metric->name) + strlen(metric->unit));
    uint8_t *track = rf_protobuf_put_begin(packet, PACKET_TRACK);
    uint8_t *at =
        rf_protobuf_put_integer(track, TRACK_UUID, track_of(self, FIRST_COUNTER_TRACK + id));

    at = rf_protobuf_put_integer(at, TRACK_PARENT, track_of(self, THREAD_TRACK));
    at = rf_protobuf_put_bytes(at, TRACK_NAME, rf_span_of(metric->name));
    uint8_t *counter = rf_protobuf_put_begin(at, TRACK_COUNTER);

    at = *metric->unit ? rf_protobuf_put_bytes(counter, COUNTER_UNIT, rf_span_of(metric->unit))
                       : counter;
    close_packet(self, packet, rf_protobuf_put_end(track, rf_protobuf_put_end(counter, at)));
    self->counter_sequences[id] = self->sequence;
}

static void describe_region(encoder *self, uint32_t id)
{
    const rf_region *region = &self->tracks.trace->regions.items[id];
    uint32_t category = self->categories[id];
    rf_buffer name = {0};

    rf_regions_print_unique_name(&self->tracks.trace->regions, id, &name);
    intern(self, INTERNED_EVENT_NAME, FIRST_REGION_NAME + id, rf_buffer_text(&name));
    rf_buffer_release(&name);
    self->region_sequences[id] = self->sequence;
    if (category > 0 && self->category_sequences[category] != self->sequence) {
        intern(self, INTERNED_CATEGORY, category, region->group);
        self->category_sequences[category] = self->sequence;
    }
}

static bool is_reading(const rf_event *event)
{
    return rf_event_is(event->kind, RF_TRAIT_READING);
}

static void describe_what_is_new(encoder *self, const rf_event *events, size_t count)
{
    for (const rf_event *event = events; event < events + count; event++) {
        if (rf_event_is_enter_or_leave(event->kind)) {
            if (self->region_sequences[event->id] != self->sequence) {
                describe_region(self, event->id);
            }
        } else if (is_reading(event) && self->counter_sequences[event->id] != self->sequence) {
            describe_counter(self, event->id);
        }
    }
}

static inline uint8_t *put_enter(const encoder *self, uint8_t *at, uint32_t region)
{
    at = rf_protobuf_put_integer(rf_protobuf_put_integer(at, EVENT_TYPE, TYPE_BEGIN), EVENT_NAME,
                                 FIRST_REGION_NAME + region);
    return self->categories[region] > 0
               ? rf_protobuf_put_integer(at, EVENT_CATEGORY, self->categories[region])
               : at;
}

static uint8_t *put_annotation(uint8_t *at, unsigned name, unsigned field, uint64_t value)
{
    uint8_t *annotation = rf_protobuf_put_begin(at, EVENT_ANNOTATION);

    at = rf_protobuf_put_integer(rf_protobuf_put_integer(annotation, ANNOTATION_NAME, name), field,
                                 value);
    return rf_protobuf_put_end(annotation, at);
}

/* No flow is marked as ending, or the viewer would drop those that a skewed clock reverses. */
static uint8_t *put_message(uint8_t *at, const rf_event *event)
{
    at = rf_protobuf_put_integer(rf_protobuf_put_integer(at, EVENT_TYPE, TYPE_INSTANT), EVENT_NAME,
                                 instant_names[event->kind]);
    at = put_annotation(at, PEER, ANNOTATION_SIGNED, (uint64_t)(int64_t)event->message.peer);
    at = put_annotation(at, TAG, ANNOTATION_UNSIGNED, event->message.tag);
    at = put_annotation(at, BYTES, ANNOTATION_UNSIGNED, event->message.bytes);
    return !rf_event_is(event->kind, RF_TRAIT_REMOTE)
               ? rf_protobuf_put_fixed64(at, EVENT_FLOW, event->message.request)
               : put_annotation(at, ORIGIN, ANNOTATION_UNSIGNED, event->id);
}

static uint8_t *put_instant(uint8_t *at, const rf_event *event)
{
    bool is_step = event->kind == RF_EVENT_STEP;

    at = rf_protobuf_put_bytes(rf_protobuf_put_integer(at, EVENT_TYPE, TYPE_INSTANT),
                               EVENT_PLAIN_NAME, rf_span_of(rf_event_kind_name(event->kind)));
    uint8_t *annotation = rf_protobuf_put_begin(at, EVENT_ANNOTATION);

    at = rf_protobuf_put_bytes(annotation, ANNOTATION_PLAIN_NAME,
                               rf_span_of(is_step ? "number" : "bytes"));
    at = rf_protobuf_put_integer(at, ANNOTATION_UNSIGNED,
                                 is_step ? event->step : event->collective.bytes_sent);
    return rf_protobuf_put_end(annotation, at);
}

static bool is_end_of_launch(const rf_event *event)
{
    return event->kind == RF_EVENT_GPU_LAUNCH || event->kind == RF_EVENT_GPU_START;
}

static uint8_t *put_reading(const encoder *self, uint8_t *at, const rf_event *event)
{
    uint64_t bits;

    at = rf_protobuf_put_integer(at, EVENT_TYPE, TYPE_COUNTER);
    at = rf_protobuf_put_integer(at, EVENT_TRACK, track_of(self, FIRST_COUNTER_TRACK + event->id));
    if (event->reading.is_integer) {
        return rf_protobuf_put_integer(at, EVENT_INTEGER, (uint64_t)event->reading.integer);
    }
    memcpy(&bits, &event->reading.value, sizeof bits);
    return rf_protobuf_put_fixed64(at, EVENT_REAL, bits);
}

/* `next` is needed only for an enter. */
static inline uint8_t *put_event(encoder *self, uint8_t *at, const rf_event *event,
                                 const rf_event *next)
{
    uint8_t *packet = rf_protobuf_put_begin(at, TRACE_PACKET);

    at = rf_protobuf_put_integer(packet, PACKET_TIME,
                                 rf_trace_nanoseconds(self->tracks.trace, event->time));
    at = rf_protobuf_put_integer(at, PACKET_SEQUENCE, self->sequence);
    at = rf_protobuf_put_integer(at, PACKET_FLAGS, NEEDS_STATE);
    uint8_t *content = rf_protobuf_put_begin(at, PACKET_EVENT);

    if (event->kind == RF_EVENT_ENTER) {
        at = put_enter(self, content, event->id);
        if (is_end_of_launch(next) && next->work.correlation != RF_NO_CORRELATION) {
            at = rf_protobuf_put_fixed64(at, EVENT_FLOW, rf_tracks_launch_id(&self->tracks, next));
        }
    } else if (event->kind == RF_EVENT_LEAVE) {
        at = rf_protobuf_put_integer(content, EVENT_TYPE, TYPE_END);
    } else if (rf_event_is(event->kind, RF_TRAIT_DESCRIBES_CALL)) {
        at = put_instant(content, event);
    } else {
        at = is_reading(event) ? put_reading(self, content, event) : put_message(content, event);
    }
    return rf_protobuf_put_end(packet, rf_protobuf_put_end(content, at));
}

static void encode(rf_tracks *tracks, const rf_event *events, size_t count)
{
    encoder *self = (encoder *)tracks;

    describe_what_is_new(self, events, count);
    uint8_t *at = make_room(&tracks->out, (count + 1) * PACKET_BYTES);

    if (count > 0 && self->has_held) {
        at = put_event(self, at, &self->held, events);
        self->has_held = false;
    }
    for (const rf_event *event = events; event < events + count; event++) {
        if (rf_event_is_enter_or_leave(event->kind) ||
            rf_event_is(event->kind,
                        RF_TRAIT_MESSAGE_END | RF_TRAIT_READING | RF_TRAIT_DESCRIBES_CALL)) {
            tracks->event_counts->kinds[event->kind].written++;
            if (event + 1 == events + count && event->kind == RF_EVENT_ENTER) {
                self->held = *event;
                self->has_held = true;
            } else if (!is_end_of_launch(event)) {
                at = put_event(self, at, event, event + 1);
            }
        } else if (event->kind == RF_EVENT_MARKER) {
            tracks->event_counts->lost_markers[event->id]++;
        }
    }
    give_back_room(&tracks->out, at);
}

static void begin(rf_tracks *tracks)
{
    encoder *self = (encoder *)tracks;

    self->sequence = (uint32_t)tracks->location + 1;
    start_sequence(self);
    describe_thread(self);
}

static void end(rf_tracks *tracks)
{
    if (rf_tracks_is_first_of_rank(tracks)) {
        describe_process((encoder *)tracks);
    }
}

/* Perfetto reads only the first of several gzip streams, so whole packets are packed in others. */
static rf_span compress(rf_tracks *tracks)
{
    encoder *self = (encoder *)tracks;

    if (tracks->out.length > MAX_BYTES_TO_COMPRESS) {
        return rf_buffer_span(&tracks->out);
    }
    self->compressed.length = 0;
    self->packed.length = 0;
    rf_deflate(self->deflater, rf_buffer_span(&tracks->out), &self->compressed);
    uint8_t *packet = rf_protobuf_put_begin(
        make_room(&self->packed, PACKET_BYTES + self->compressed.length), TRACE_PACKET);
    uint8_t *at =
        rf_protobuf_put_bytes(packet, PACKET_COMPRESSED, rf_buffer_span(&self->compressed));

    give_back_room(&self->packed, rf_protobuf_put_end(packet, at));
    return rf_buffer_span(&self->packed);
}

static uint32_t *number_groups(const rf_regions *regions)
{
    uint32_t *numbers = rf_allocate(regions->count, sizeof *numbers);
    rf_strings groups = {0};

    rf_strings_add(&groups, rf_span_of(""));
    for (size_t i = 0; i < regions->count; i++) {
        numbers[i] = rf_strings_add(&groups, rf_span_of(regions->items[i].group));
    }
    rf_strings_release(&groups);
    return numbers;
}

/* `deflater` may be NULL. */
static bool write_packets(const rf_context *context, rf_trace *trace, const char *path,
                          rf_event_counts *event_counts, rf_deflater *deflater, rf_error *error)
{
    encoder self = {
        .tracks = {trace, event_counts, "", "", begin, encode, end, deflater ? compress : NULL},
        .categories = number_groups(&trace->regions),
        .region_sequences = rf_allocate_ids(trace->regions.count),
        .category_sequences = rf_allocate_ids(trace->regions.count + 1),
        .counter_sequences = rf_allocate_ids(trace->counters.count),
        .deflater = deflater,
    };
    bool ok = rf_tracks_write(context, &self.tracks, path, error);

    free(self.categories);
    free(self.region_sequences);
    free(self.category_sequences);
    free(self.counter_sequences);
    rf_buffer_release(&self.compressed);
    rf_buffer_release(&self.packed);
    return ok;
}

static bool write_plain(const rf_context *context, rf_trace *trace, const char *path,
                        rf_event_counts *event_counts, rf_error *error)
{
    return write_packets(context, trace, path, event_counts, NULL, error);
}

static bool write_compressed(const rf_context *context, rf_trace *trace, const char *path,
                             rf_event_counts *event_counts, rf_error *error)
{
    rf_deflater *deflater = rf_deflater_create();
    bool ok = write_packets(context, trace, path, event_counts, deflater, error);

    rf_deflater_destroy(deflater);
    return ok;
}

static const rf_format compressed_format = {
    .name = "perfetto",
    .write_trace = write_compressed,
    .draws_arrows = true,
    .max_events_for_viewer = MAX_EVENTS,
};

const rf_format rf_format_perfetto = {
    .name = "perfetto",
    .description = "Perfetto traces, with message arrows and counters: NAME.pftrace",
    .usual_name = "*.pftrace*",
    .write_trace = write_plain,
    .draws_arrows = true,
    .max_events_for_viewer = MAX_EVENTS,
    .compressed = &compressed_format,
};
