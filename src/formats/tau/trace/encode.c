#include "formats/tau/trace/encode.h"

#include "base/memory.h"
#include "formats/tau/trace/meanings.h"
#include "formats/tau/trace/records.h"
#include "formats/tau/trace/unwrap.h"

#include <math.h>

enum { MICROSECONDS = 1000000, RECORDS_PER_WRITE = 16384, INIT_PARAMETER = 3 };

enum { TIME, READING, SIZE, TAG, COMMUNICATOR, LINE_BREAK, CHANGE_COUNT };

static const char *const change_names[CHANGE_COUNT] = {
    [TIME] = "times rounded down to microseconds",
    [READING] = "readings rounded to integers",
    [SIZE] = "message sizes that other tools will read as 64 MiB",
    [TAG] = "messages whose tag or peer other tools will read modulo 65,536",
    [COMMUNICATOR] = "messages moved to the world communicator",
    [LINE_BREAK] = "line breaks in names turned into blanks",
};

/* What is known of the location being written. */
typedef struct {
    const rf_trace_location *location;
    rf_tau_thread_place thread;
    rf_buffer *definitions;
    rf_file file;
    uint64_t bytes_written;
    size_t settings_written;
    uint64_t time; /* of the last event */
    bool has_begun;
    bool awaits_first_clock;

    /* The closing records wait until it is known whether the location is whole. */
    bool has_closed;
    uint64_t closing_time;
    uint64_t closing_markers;
} progress;

struct rf_tau_encoder {
    rf_trace *trace;
    rf_event_counts *event_counts;
    uint64_t changes[CHANGE_COUNT];
    uint32_t flush_region;
    rf_tau_unwrapper reader; /* sees what a reader will, and so knows what that can recover */
    size_t *last_user;       /* by position: the location that last used it, from 1 */
    size_t user;

    rf_tau_record *records;
    size_t count;
    size_t capacity;
    size_t waiting_counters; /* the last records; their enter or leave has yet to come */
    progress now;
};

/* Ids go by position: the regions, the counters, the full fields, and then the settings. */
static size_t position_of_field(const rf_trace *trace, size_t field)
{
    return trace->regions.count + trace->counters.count + field;
}

rf_tau_encoder *rf_tau_encoder_create(rf_trace *trace, rf_event_counts *event_counts)
{
    rf_tau_encoder *self = rf_allocate(1, sizeof *self);

    *self = (rf_tau_encoder){
        .trace = trace,
        .event_counts = event_counts,
        .flush_region = rf_regions_find(&trace->regions, RF_TAU_FLUSH),
        .reader = rf_tau_unwrapper_create(trace),
        .last_user =
            rf_allocate_zeroed(position_of_field(trace, RF_TAU_FULL_FIELD_COUNT), sizeof(size_t)),
    };
    return self;
}

void rf_tau_encoder_destroy(rf_tau_encoder *self)
{
    for (size_t i = 0; i < CHANGE_COUNT; i++) {
        rf_event_counts_note_change(self->event_counts, change_names[i], self->changes[i]);
    }
    rf_tau_unwrapper_release(&self->reader);
    free(self->last_user);
    free(self->records);
    free(self);
}

static void replace_each(char *text, const char *unwanted, char replacement, uint64_t *count)
{
    while ((text = strpbrk(text, unwanted))) {
        *text = replacement;
        ++*count;
    }
}

/* Frees `line`. */
static void define(rf_tau_encoder *self, int32_t id, char *line)
{
    replace_each(line, "\r\n", ' ', &self->changes[LINE_BREAK]);
    rf_pack_integer(self->now.definitions, id);
    rf_pack_text(self->now.definitions, line);
    free(line);
}

/* TAU's tools read the group as one word, and expect a blank after the name. */
static char *describe_region(const rf_regions *regions, uint32_t id)
{
    const rf_region *region = &regions->items[id];
    char *group = rf_text_copy(*region->group ? region->group : "TAU_DEFAULT");
    uint64_t ignored = 0;
    rf_buffer name = {0};

    rf_regions_print_unique_name(regions, id, &name);
    replace_each(group, " \t\"", '_', &ignored);
    char *line = rf_text_format("%s 0 \"%s \" EntryExit", group, rf_buffer_text(&name));

    rf_buffer_release(&name);
    free(group);
    return line;
}

static char *describe_counter(const rf_metric *counter)
{
    const char *group =
        strstr(counter->name, RF_EDF_METADATA_MARK) ? RF_EDF_NOT_METADATA : "TAUEVENT";

    return rf_text_format("%s %d \"%s\" TriggerValue", group, counter->kind == RF_METRIC_TOTAL,
                          counter->name);
}

static char *describe(const rf_trace *trace, size_t position)
{
    size_t first_field = position_of_field(trace, 0);

    if (position >= first_field) {
        const char *name = rf_tau_full_field_name((rf_tau_full_field)(position - first_field));

        return describe_counter(&(rf_metric){.name = name, .kind = RF_METRIC_USER_EVENT});
    }
    return position < trace->regions.count
               ? describe_region(&trace->regions, (uint32_t)position)
               : describe_counter(&trace->counters.items[position - trace->regions.count]);
}

static inline int32_t id_at(rf_tau_encoder *self, size_t position)
{
    int32_t id = rf_edf_free_id(position);

    if (self->last_user[position] != self->user) {
        self->last_user[position] = self->user;
        define(self, id, describe(self->trace, position));
    }
    return id;
}

static inline rf_tau_record *add(rf_tau_encoder *self, int32_t id, int64_t parameter)
{
    const progress *now = &self->now;

    RF_RESERVE(self->records, self->capacity, self->count + 1);
    self->records[self->count] = (rf_tau_record){
        id, (uint16_t)now->location->rank, (uint16_t)now->location->thread, parameter, now->time};
    return &self->records[self->count++];
}

static void add_triple(rf_tau_encoder *self, int32_t id, int64_t value)
{
    add(self, id, 0);
    add(self, id, value);
    add(self, id, 0);
}

static void add_wall_clock(rf_tau_encoder *self)
{
    add(self, RF_TAU_ID_WALL_CLOCK, (int64_t)(self->now.time / MICROSECONDS));
}

static void begin(rf_tau_encoder *self)
{
    add(self, RF_TAU_ID_INIT, INIT_PARAMETER);
    add_wall_clock(self);
    self->now.has_begun = true;
    self->now.awaits_first_clock = true;
}

/* TAU writes counters after their enter or leave. */
static void add_call(rf_tau_encoder *self, const rf_event *event, size_t counters)
{
    int32_t id = event->id == self->flush_region ? RF_TAU_ID_FLUSH : id_at(self, event->id);
    rf_tau_record *last = add(self, id, event->kind == RF_EVENT_ENTER ? 1 : -1);

    for (; counters > 0 && last[-1].time == last->time; counters--, last--) {
        rf_tau_record call = *last;

        *last = last[-1];
        last[-1] = call;
    }
}

static bool add_reading(rf_tau_encoder *self, const rf_event *event)
{
    rf_reading reading = event->reading;

    if (!reading.is_integer) {
        if (!(fabs(reading.value) < 0x1p63)) {
            return false;
        }
        reading.integer = llround(reading.value);
        self->changes[READING] += (double)reading.integer != reading.value;
    }
    int32_t id = id_at(self, self->trace->regions.count + event->id);
    rf_span name = rf_span_of(self->trace->counters.items[event->id].name);

    if (event->kind == RF_EVENT_COUNTER || rf_span_starts_with(name, RF_TAU_CLOCK_OFFSET)) {
        add(self, id, reading.integer);
    } else {
        add_triple(self, id, reading.integer);
        rf_tau_unwrapper_note(&self->reader, event->id, reading.integer);
    }
    return true;
}

static void add_full_fields(rf_tau_encoder *self, rf_message message, bool is_capped)
{
    const struct {
        bool is_needed;
        int64_t value;
    } fields[RF_TAU_FULL_FIELD_COUNT] = {
        [RF_TAU_FULL_BYTES] = {is_capped, (int64_t)message.bytes},
        [RF_TAU_FULL_PEER] = {self->reader.ranks || message.peer > UINT16_MAX, message.peer},
        [RF_TAU_FULL_TAG] = {message.tag > UINT16_MAX, message.tag},
    };

    for (size_t field = 0; field < RF_TAU_FULL_FIELD_COUNT; field++) {
        if (fields[field].is_needed) {
            add(self, id_at(self, position_of_field(self->trace, field)), fields[field].value);
        }
    }
}

static bool add_message(rf_tau_encoder *self, const rf_event *event)
{
    bool is_send = event->kind == RF_EVENT_SEND || event->kind == RF_EVENT_REMOTE_SEND;
    bool is_own = event->kind == RF_EVENT_SEND || event->kind == RF_EVENT_RECEIVE;
    rf_message message = event->message;

    if (message.peer < 0) {
        return false;
    }
    /* A size that follows TAU's own user event for it wraps as it did in TAU's trace. */
    bool is_capped =
        rf_tau_unwrap_message(&self->reader, is_send, rf_tau_pack_message(message)).bytes !=
        message.bytes;

    self->changes[SIZE] += is_capped;
    self->changes[TAG] += message.tag > UINT16_MAX || message.peer > UINT16_MAX;
    self->changes[COMMUNICATOR] +=
        is_own && event->id != RF_NONE &&
        strcmp(self->trace->communicators[event->id].name, "MPI_COMM_WORLD") != 0;
    add_full_fields(self, message, is_capped);
    message.bytes = is_capped ? RF_MIN(message.bytes, RF_TAU_LARGEST_MESSAGE) : message.bytes;
    rf_tau_record *record =
        add(self, is_send ? RF_TAU_ID_SEND : RF_TAU_ID_RECEIVE, rf_tau_pack_message(message));

    if (!is_own) {
        record->node = (uint16_t)event->id;
    }
    return true;
}

/* The threads of a rank take turns, so that none needs to know how many settings another has. */
static int32_t id_of_setting(const rf_tau_encoder *self, size_t number)
{
    return rf_edf_free_id(position_of_field(self->trace, RF_TAU_FULL_FIELD_COUNT) +
                          number * self->now.thread.count + self->now.thread.index);
}

static bool add_marker(rf_tau_encoder *self, rf_marker marker)
{
    progress *now = &self->now;

    if (marker == RF_MARKER_PROGRAM_END && !now->has_closed) {
        now->has_closed = true;
        now->closing_time = now->time;
        now->closing_markers++;
        return false;
    }
    if (marker == RF_MARKER_WALL_CLOCK && now->has_closed) {
        now->closing_markers = 2;
        return false;
    }
    if (marker == RF_MARKER_WALL_CLOCK) {
        if (!now->awaits_first_clock) {
            add_wall_clock(self);
        }
        now->awaits_first_clock = false;
    } else if (marker == RF_MARKER_METADATA) {
        add_triple(self, id_of_setting(self, now->settings_written++), 1);
    } else {
        self->event_counts->lost_markers[marker]++;
        return false;
    }
    return true;
}

/* False if the event is not written, or not yet. */
static bool add_event(rf_tau_encoder *self, const rf_event *event)
{
    size_t counters = self->waiting_counters;

    self->waiting_counters = 0;
    if (!self->now.has_begun) {
        begin(self);
        if (event->kind == RF_EVENT_MARKER && event->id == RF_MARKER_PROGRAM_BEGIN) {
            return true;
        }
    }
    switch (event->kind) {
    case RF_EVENT_ENTER:
    case RF_EVENT_LEAVE:
        add_call(self, event, counters);
        return true;
    case RF_EVENT_COUNTER: {
        bool is_added = add_reading(self, event);

        self->waiting_counters = RF_MIN(counters + is_added, self->trace->counters.count);
        return is_added;
    }
    case RF_EVENT_USER_EVENT:
        return add_reading(self, event);
    case RF_EVENT_SEND:
    case RF_EVENT_RECEIVE:
    case RF_EVENT_REMOTE_SEND:
    case RF_EVENT_REMOTE_RECEIVE:
        return add_message(self, event);
    case RF_EVENT_MARKER:
        return add_marker(self, (rf_marker)event->id);
    default:
        return false;
    }
}

static uint64_t microseconds(const rf_trace *trace, uint64_t ticks, uint64_t *rounded)
{
    if (trace->ticks_per_second == MICROSECONDS) {
        return ticks;
    }
    __uint128_t scaled = (__uint128_t)ticks * MICROSECONDS;

    *rounded += scaled % trace->ticks_per_second != 0;
    return (uint64_t)(scaled / trace->ticks_per_second);
}

/* Writes all records but the last `kept`. */
static bool flush(rf_tau_encoder *self, size_t kept, rf_error *error)
{
    size_t count = self->count - kept;
    uint64_t offset = self->now.bytes_written;

    if (count == 0) {
        return true;
    }
    bool ok =
        rf_file_write(&self->now.file, offset, self->records, count * sizeof *self->records, error);

    self->now.bytes_written += count * sizeof *self->records;
    memmove(self->records, self->records + count, kept * sizeof *self->records);
    self->count = kept;
    return ok;
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    rf_tau_encoder *self = state;

    for (const rf_event *event = events; event < events + count; event++) {
        self->now.time = microseconds(self->trace, event->time, &self->changes[TIME]);
        self->event_counts->kinds[event->kind].written += add_event(self, event);
    }
    /* One stays in any case, for its time. */
    return self->count < RECORDS_PER_WRITE || flush(self, RF_MAX(self->waiting_counters, 1), error);
}

static void define_setting(rf_tau_encoder *self, size_t number, rf_setting setting)
{
    int32_t id = id_of_setting(self, number);

    define(self, id,
           rf_text_format("TAUEVENT 0 \"%s" RF_EDF_METADATA_MARK "%s\" TriggerValue", setting.key,
                          setting.value));
    if (number >= self->now.settings_written) {
        add_triple(self, id, 1);
    }
}

/* Names the settings that markers stood for, and adds those that had none. */
static void add_settings(rf_tau_encoder *self)
{
    const rf_trace_location *location = self->now.location;
    const rf_metadata *metadata = &location->metadata;

    for (size_t i = 0; i < metadata->count; i++) {
        define_setting(self, i, metadata->items[i]);
    }
    if (self->now.thread.index == 0 && *location->host && !*rf_metadata_get(metadata, "Hostname")) {
        define_setting(self, metadata->count, (rf_setting){"Hostname", location->host});
    }
}

/* A location that was cut gets no closing records, so that readers know it as they did before. */
static void end(rf_tau_encoder *self)
{
    progress *now = &self->now;
    uint64_t last_time = now->time;

    if (now->has_closed) {
        now->time = RF_MAX(now->closing_time, self->records[self->count - 1].time);
    }
    add_settings(self);
    if (now->location->complete) {
        add(self, RF_TAU_ID_CLOSE, 0);
        now->time = RF_MAX(now->time, last_time);
        add_wall_clock(self);
        self->event_counts->kinds[RF_EVENT_MARKER].written += now->closing_markers;
    }
}

bool rf_tau_encode(rf_tau_encoder *self, size_t location, rf_tau_thread_place thread,
                   const char *path, rf_buffer *definitions, rf_error *error)
{
    progress *now = &self->now;
    uint64_t ignored = 0;

    *now = (progress){&self->trace->locations[location], thread, definitions};
    now->time = microseconds(self->trace, self->trace->start_time, &ignored);
    self->user = location + 1;
    self->reader.clues = (rf_tau_clues){0};
    self->count = 0;
    self->waiting_counters = 0;
    bool ok = rf_file_open_for_writing(&now->file, path, error) &&
              rf_trace_read(self->trace, location, (rf_event_sink){take, self}, error);

    if (ok && !now->has_begun && now->location->complete) {
        begin(self);
    }
    if (ok && now->has_begun) {
        end(self);
    }
    ok = ok && flush(self, 0, error) && rf_file_finish(&now->file, error);
    rf_file_close(&now->file);
    return ok;
}
