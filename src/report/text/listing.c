#include "report/text/listing.h"

#include "base/number.h"
#include "model/deep_frames.h"
#include "report/render.h"

#include <inttypes.h>

typedef struct {
    const rf_trace *trace;
    const rf_trace_location *location;
    rf_buffer text;
    FILE *out;
} lister;

static void print_message(const rf_event *event, rf_buffer *out)
{
    const rf_message *message = &event->message;
    bool is_remote = rf_event_is(event->kind, RF_TRAIT_REMOTE);

    rf_buffer_print(out, "peer=%d tag=%" PRIu32 " bytes=%" PRIu64 " %s=%d", message->peer,
                    message->tag, message->bytes, is_remote ? "rank" : "communicator",
                    (int32_t)event->id);
    if (message->request != RF_NO_REQUEST) {
        rf_buffer_print(out, " request=%" PRIu64, message->request);
    }
}

static void print_reading(const rf_trace *trace, const rf_event *event, rf_buffer *out)
{
    rf_render_name(trace->counters.items[event->id].name, 0, out);
    rf_buffer_append_text(out, " = ");
    if (event->reading.is_integer) {
        rf_buffer_print(out, "%" PRId64, event->reading.integer);
    } else {
        rf_number_print_real(out, event->reading.value);
    }
}

static void print_operation(const rf_event *event, rf_buffer *out)
{
    rf_operation operation = event->operation;
    rf_event_kind kind = event->kind;
    bool is_one_sided = rf_event_is(kind, RF_TRAIT_ONE_SIDED);

    rf_buffer_print(out, "%s=%d rank=%d type=%u sent=%" PRIu64 " received=%" PRIu64,
                    is_one_sided ? "window" : "communicator", (int32_t)event->id, operation.rank,
                    operation.type, rf_operation_bytes(operation.bytes_sent),
                    rf_operation_bytes(operation.bytes_received));
    if (kind == RF_EVENT_RMA_GROUP_SYNC) {
        rf_buffer_print(out, " level=%" PRIu32 " group=%d", operation.sync_level,
                        (int32_t)operation.group);
    } else if (kind == RF_EVENT_RMA_COLLECTIVE_END) {
        rf_buffer_print(out, " level=%" PRIu32, operation.sync_level);
    } else {
        rf_buffer_print(out, " id=%" PRIu64, operation.request);
    }
}

static void print_thread_event(const rf_event *event, rf_buffer *out)
{
    switch (event->kind) {
    case RF_EVENT_FORK:
        rf_buffer_print(out, "paradigm=%u threads=%" PRIu32, event->thread.paradigm,
                        event->thread.count);
        break;
    case RF_EVENT_JOIN:
        rf_buffer_print(out, "paradigm=%u", event->thread.paradigm);
        break;
    case RF_EVENT_TEAM_BEGIN:
    case RF_EVENT_TEAM_END:
        rf_buffer_print(out, "team=%d", (int32_t)event->id);
        break;
    case RF_EVENT_LOCK_ACQUIRE:
    case RF_EVENT_LOCK_RELEASE:
        rf_buffer_print(out, "paradigm=%u lock=%" PRIu32 " order=%" PRIu32, event->thread.paradigm,
                        event->id, event->thread.count);
        break;
    default:
        rf_buffer_print(out, "team=%d creator=%" PRIu32 " generation=%" PRIu32, (int32_t)event->id,
                        event->task.creator, event->task.generation);
    }
}

static void print_detail(const rf_trace *trace, const rf_event *event, rf_buffer *out)
{
    switch (event->kind) {
    case RF_EVENT_ENTER:
    case RF_EVENT_LEAVE:
        rf_render_name(trace->regions.items[event->id].name, 0, out);
        break;
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
    case RF_EVENT_PROBE:
        print_message(event, out);
        break;
    case RF_EVENT_SEND_COMPLETE:
    case RF_EVENT_RECEIVE_POST:
    case RF_EVENT_REQUEST_TEST:
    case RF_EVENT_REQUEST_CANCEL:
    case RF_EVENT_COLLECTIVE_POST:
        rf_buffer_print(out, "request=%" PRIu64, event->message.request);
        break;
    case RF_EVENT_GPU_LAUNCH:
        rf_buffer_print(out, "correlation=%" PRId64, (int64_t)event->work.correlation);
        break;
    case RF_EVENT_GPU_START:
        rf_buffer_print(out, "correlation=%" PRId64 " kind=%u delay=%" PRIu64 " duration=%" PRIu64,
                        (int64_t)event->work.correlation, event->id, event->work.delay,
                        event->work.duration);
        break;
    case RF_EVENT_STEP:
        rf_buffer_print(out, "number=%" PRIu64, event->step);
        break;
    case RF_EVENT_WINDOW_CREATE:
    case RF_EVENT_WINDOW_DESTROY:
        rf_buffer_print(out, "window=%d", (int32_t)event->id);
        break;
    case RF_EVENT_COLLECTIVE_BEGIN:
    case RF_EVENT_RMA_COLLECTIVE_BEGIN:
        break;
    case RF_EVENT_COLLECTIVE_END:
    case RF_EVENT_GROUP_COLLECTIVE:
        rf_buffer_print(
            out,
            "operation=%" PRIu32 " root=%d sent=%" PRIu64 " received=%" PRIu64 " communicator=%d",
            event->collective.operation, event->collective.root, event->collective.bytes_sent,
            event->collective.bytes_received, (int32_t)event->id);
        break;
    case RF_EVENT_COUNTER:
    case RF_EVENT_USER_EVENT:
        print_reading(trace, event, out);
        break;
    case RF_EVENT_MARKER:
        rf_buffer_append_text(out, rf_marker_name((rf_marker)event->id));
        break;
    default:
        (rf_event_is(event->kind, RF_TRAIT_THREADS) ? print_thread_event : print_operation)(event,
                                                                                            out);
    }
}

static bool list_batch(void *state, const rf_event *events, size_t count, rf_error *error)
{
    lister *self = state;
    rf_buffer *text = &self->text;

    text->length = 0;
    for (const rf_event *event = events; event < events + count; event++) {
        rf_buffer_print(text, "%d\t%d\t%" PRIu64 "\t%.9f\t%s\t", self->location->rank,
                        self->location->thread, event->time,
                        rf_trace_seconds(self->trace, event->time),
                        rf_event_kind_name(event->kind));
        print_detail(self->trace, event, text);
        rf_buffer_append_text(text, "\n");
    }
    return fwrite(text->data, 1, text->length, self->out) == text->length ||
           rf_fail_system(error, "standard output", "write");
}

bool rf_listing_events(rf_trace *trace, const rf_ranges *ranks, FILE *out, rf_error *error)
{
    lister self = {.trace = trace, .out = out};
    bool ok = true;

    fputs("rank\tthread\tticks\tseconds\tkind\tdetail\n", out);
    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        self.location = &trace->locations[i];
        if (!ranks || rf_ranges_contain(ranks, self.location->rank)) {
            ok = rf_trace_read(trace, i, (rf_event_sink){list_batch, &self}, error);
        }
    }
    rf_buffer_release(&self.text);
    return ok;
}

static void list_entries(const rf_profile *profile, const rf_location *location, bool is_tree,
                         FILE *out)
{
    const rf_values *values = is_tree ? &location->tree : &location->flat;
    const char *path_kind = profile->tree_kind == RF_TREE_ESTIMATED ? "estimated-path" : "path";
    rf_buffer line = {0};
    rf_buffer name = {0};

    for (size_t entry = 0; entry < values->count; entry++) {
        line.length = 0;
        name.length = 0;
        rf_buffer_print(&line, "%d\t%d\t%s\t", location->facts.rank, location->facts.thread,
                        is_tree ? path_kind : "region");
        for (size_t cell = 0; cell < RF_INCLUSIVE(values->metric_count); cell++) {
            rf_number_print_real(&line, rf_values_cells(values, entry)[cell]);
            rf_buffer_append_text(&line, "\t");
        }
        if (is_tree) {
            rf_tree_print_path(&profile->tree, &profile->regions, values->index[entry], " => ",
                               &name);
        } else {
            rf_buffer_append_text(&name, profile->regions.items[values->index[entry]].name);
        }
        rf_render_name(rf_buffer_text(&name), 0, &line);
        fprintf(out, "%s\n", rf_buffer_text(&line));
    }
    rf_buffer_release(&line);
    rf_buffer_release(&name);
}

bool rf_listing_values(const rf_profile *profile, const rf_ranges *ranks, FILE *out,
                       rf_error *error)
{
    if (!rf_deep_frames_check(rf_deep_frames_of_locations(profile, ranks), "dump",
                              "choose --ranks, or summarize it with --fold REGION first", error)) {
        return false;
    }
    fputs("rank\tthread\tkind\tcalls\tchild_calls", out);
    for (size_t metric = 0; metric < profile->metrics.count; metric++) {
        rf_buffer name = {0};

        rf_render_name(profile->metrics.items[metric].name, 0, &name);
        const char *text = rf_buffer_text(&name);

        fprintf(out, "\tinclusive %s\texclusive %s", text, text);
        rf_buffer_release(&name);
    }
    fputs("\tname\n", out);
    for (size_t i = 0; i < profile->location_count && !ferror(out); i++) {
        const rf_location *location = &profile->locations[i];

        if (!ranks || rf_ranges_contain(ranks, location->facts.rank)) {
            list_entries(profile, location, false, out);
            if (profile->tree_kind != RF_TREE_FLAT) {
                list_entries(profile, location, true, out);
            }
        }
    }
    return true;
}
