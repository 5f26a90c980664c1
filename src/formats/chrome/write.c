#include "formats/chrome/write.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/tracks.h"
#include "io/json.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    rf_tracks tracks;
    char **regions; /* the members that name each, made at its first use */
    char *place;    /* the members that name the present location */
} encoder;

static void put_text(rf_buffer *out, const char *key, const char *text)
{
    rf_buffer_print(out, ",\"%s\":", key);
    rf_json_print_text(text, out);
}

/* From integers, so that every nanosecond stays. printf() would take most of the time. */
static void put_microseconds(rf_buffer *out, uint64_t nanoseconds)
{
    char text[24];
    char *at = text + sizeof text;
    uint64_t rest = nanoseconds / 1000;

    if (nanoseconds % 1000 != 0) {
        *--at = (char)('0' + nanoseconds % 10);
        *--at = (char)('0' + nanoseconds / 10 % 10);
        *--at = (char)('0' + nanoseconds / 100 % 10);
        *--at = '.';
    }
    do {
        *--at = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    rf_buffer_append(out, at, (size_t)(text + sizeof text - at));
}

/* The caller adds further members, and the closing brace. */
static rf_buffer *open_event(encoder *self, char phase, uint64_t time)
{
    rf_buffer *out = &self->tracks.out;
    char start[] = ",\n{\"ph\":\"?\",\"ts\":";

    *strchr(start, '?') = phase;
    rf_buffer_append(out, start, sizeof start - 1);
    put_microseconds(out, rf_trace_nanoseconds(self->tracks.trace, time));
    rf_buffer_append_text(out, self->place);
    return out;
}

static const char *describe_region(encoder *self, uint32_t id)
{
    if (!self->regions[id]) {
        const rf_region *region = &self->tracks.trace->regions.items[id];
        rf_buffer members = {0};
        rf_buffer name = {0};

        rf_regions_print_unique_name(&self->tracks.trace->regions, id, &name);
        put_text(&members, "name", rf_buffer_text(&name));
        rf_buffer_release(&name);
        if (*region->group) {
            put_text(&members, "cat", region->group);
        }
        rf_buffer_append_text(&members, "}");
        self->regions[id] = rf_buffer_take_text(&members);
    }
    return self->regions[id];
}

static void put_message(encoder *self, const rf_event *event)
{
    rf_buffer *out = open_event(self, 'i', event->time);
    bool is_send = event->kind == RF_EVENT_SEND;

    rf_buffer_print(out, ",\"name\":\"%s\",\"args\":{\"peer\":%d,\"tag\":%u,\"bytes\":%" PRIu64,
                    rf_event_kind_name(event->kind), event->message.peer, event->message.tag,
                    event->message.bytes);
    if (rf_event_is(event->kind, RF_TRAIT_REMOTE)) {
        rf_buffer_print(out, ",\"rank\":%u}}", event->id);
        return;
    }
    rf_buffer_append_text(out, "}}");
    rf_buffer_print(open_event(self, is_send ? 's' : 'f', event->time),
                    ",\"name\":\"message\",\"cat\":\"message\",\"id\":\"0x%" PRIx64 "\"%s}",
                    event->message.request, is_send ? "" : ",\"bp\":\"e\"");
}

/* An arrow is bound to the slices that enclose its ends. */
static void put_launch_arrow(encoder *self, const rf_event *event)
{
    bool is_launch = event->kind == RF_EVENT_GPU_LAUNCH;

    if (event->work.correlation != RF_NO_CORRELATION) {
        rf_buffer_print(open_event(self, is_launch ? 's' : 'f', event->time),
                        ",\"name\":\"launch\",\"cat\":\"launch\",\"id\":\"0x%" PRIx64 "\"%s}",
                        rf_tracks_launch_id(&self->tracks, event),
                        is_launch ? "" : ",\"bp\":\"e\"");
    }
}

static void put_instant(encoder *self, const rf_event *event, const char *key, uint64_t value)
{
    rf_buffer_print(open_event(self, 'i', event->time),
                    ",\"name\":\"%s\",\"args\":{\"%s\":%" PRIu64 "}}",
                    rf_event_kind_name(event->kind), key, value);
}

/* Counters belong to a process, so the key tells its threads apart. */
static void put_reading(encoder *self, const rf_event *event)
{
    const rf_trace *trace = self->tracks.trace;
    rf_buffer *out = open_event(self, 'C', event->time);

    put_text(out, "name", trace->counters.items[event->id].name);
    rf_buffer_print(out,
                    ",\"args\":{\"thread %d\":", trace->locations[self->tracks.location].thread);
    if (event->reading.is_integer) {
        rf_buffer_print(out, "%" PRId64, event->reading.integer);
    } else {
        rf_number_print_real(out, event->reading.value);
    }
    rf_buffer_append_text(out, "}}");
}

/* False if the format cannot hold it. */
static bool put_event(encoder *self, const rf_event *event)
{
    switch (event->kind) {
    case RF_EVENT_ENTER:
        rf_buffer_append_text(open_event(self, 'B', event->time), describe_region(self, event->id));
        return true;
    case RF_EVENT_LEAVE:
        rf_buffer_append_text(open_event(self, 'E', event->time), "}");
        return true;
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
        put_message(self, event);
        return true;
    case RF_EVENT_GPU_LAUNCH:
    case RF_EVENT_GPU_START:
        put_launch_arrow(self, event);
        return true;
    case RF_EVENT_GROUP_COLLECTIVE:
        put_instant(self, event, "bytes", event->collective.bytes_sent);
        return true;
    case RF_EVENT_STEP:
        put_instant(self, event, "number", event->step);
        return true;
    case RF_EVENT_COUNTER:
    case RF_EVENT_USER_EVENT:
        if (isfinite(event->reading.value)) {
            put_reading(self, event);
        }
        return isfinite(event->reading.value);
    case RF_EVENT_MARKER:
        self->tracks.event_counts->lost_markers[event->id]++;
        return false;
    default:
        return false;
    }
}

static void encode(rf_tracks *tracks, const rf_event *events, size_t count)
{
    for (const rf_event *event = events; event < events + count; event++) {
        tracks->event_counts->kinds[event->kind].written += put_event((encoder *)tracks, event);
    }
}

/* Frees `name`. `more` has further members of the arguments. */
static void put_name(encoder *self, const char *what, char *name, const char *more)
{
    rf_buffer *out = &self->tracks.out;

    rf_buffer_print(out, "{\"ph\":\"M\"%s,\"name\":\"%s\",\"args\":{\"name\":", self->place, what);
    rf_json_print_text(name, out);
    rf_buffer_print(out, "%s}}", more);
    free(name);
}

static void begin(rf_tracks *tracks)
{
    encoder *self = (encoder *)tracks;
    bool is_gpu = tracks->trace->locations[tracks->location].kind == RF_LOCATION_GPU;

    free(self->place);
    self->place = rf_text_format(",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64,
                                 rf_tracks_process_id(tracks), rf_tracks_thread_id(tracks));
    rf_buffer_append_text(&tracks->out, tracks->location > 0 ? ",\n" : "");
    put_name(self, "thread_name", rf_tracks_thread_name(tracks), is_gpu ? ",\"kind\":\"gpu\"" : "");
}

static void end(rf_tracks *tracks)
{
    if (rf_tracks_is_first_of_rank(tracks)) {
        rf_buffer_append_text(&tracks->out, ",\n");
        put_name((encoder *)tracks, "process_name", rf_tracks_process_name(tracks), "");
    }
}

bool rf_chrome_write_trace(const rf_context *context, rf_trace *trace, const char *path,
                           rf_event_counts *event_counts, rf_error *error)
{
    encoder self = {
        .tracks = {trace, event_counts, "{\"traceEvents\":[\n", "\n]}\n", begin, encode, end},
        .regions = rf_allocate_zeroed(trace->regions.count, sizeof *self.regions),
    };
    bool ok = rf_tracks_write(context, &self.tracks, path, error);

    for (size_t i = 0; i < trace->regions.count; i++) {
        free(self.regions[i]);
    }
    free(self.regions);
    free(self.place);
    return ok;
}
