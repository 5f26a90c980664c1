#include "formats/chrome/scan.h"

#include "base/number.h"
#include "base/utf8.h"
#include "formats/chrome/kineto.h"
#include "formats/chrome/times.h"
#include "formats/common/sources.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_LOST_ENDS = 16 };

/* What all events of one category and name have in common. */
typedef struct {
    uint32_t region; /* RF_NONE if they are left out */
    rf_kineto_use use;
    rf_slice_kind kind;
    uint64_t step;
    bool is_collective;
} call_type;

/* The calls of a track that have begun, and not yet ended. */
typedef struct {
    rf_slice *items; /* while open, `step` counts the invalid events that cannot lie in the call */
    size_t count;
    size_t capacity;
    int64_t time; /* of the last begin or end */
} call_stack;

typedef struct {
    rf_chrome_scan *scan;
    const char *path;
    rf_chrome_header header;
    rf_slice_file file;
    bool has_looked_ahead;
    uint32_t order;
    rf_buffer key;

    rf_strings type_keys;
    call_type *types;
    size_t type_capacity;

    size_t first_track;
    rf_strings track_keys;
    call_stack *stacks; /* numbered like those keys */
    size_t stack_capacity;
} scanner;

static rf_span make_key(scanner *self, char tag, rf_span first, rf_span second)
{
    self->key.length = 0;
    char *key = rf_buffer_extend(&self->key, first.length + second.length + 2);

    *key = tag;
    memcpy(key + 1, first.start, first.length);
    key[1 + first.length] = '\0';
    memcpy(key + 2 + first.length, second.start, second.length);
    return rf_buffer_span(&self->key);
}

static const char *keep(const scanner *self, rf_span text)
{
    return rf_strings_keep(&self->scan->slices.trace->strings, text);
}

/* Returns the track's place among those of all files. */
static uint32_t find_track(scanner *self, const rf_chrome_event *event, bool is_gpu)
{
    rf_slice_contents *contents = &self->scan->slices.contents;
    rf_span pid = event->fields[RF_CHROME_PID];
    rf_span tid = event->fields[RF_CHROME_TID];
    uint32_t id = rf_strings_add(&self->track_keys, make_key(self, (char)is_gpu, pid, tid));

    if (self->first_track + id == contents->track_count) {
        RF_RESERVE(self->stacks, self->stack_capacity, (size_t)id + 1);
        self->stacks[id] = (call_stack){.time = INT64_MIN};
        rf_slice_scan_add_track(&self->scan->slices, is_gpu, pid, tid)->is_nested = true;
    }
    return (uint32_t)self->first_track + id;
}

/* The keys that mark a file as Kineto's may follow the events. */
static bool is_kineto(scanner *self)
{
    if (!self->header.is_kineto && !self->has_looked_ahead) {
        rf_chrome_header whole = {0};
        rf_error ignored; /* The parse that is under way meets it too. */

        rf_chrome_parse(self->path, &whole, NULL, NULL, &ignored);
        self->header.is_kineto = whole.is_kineto;
        self->has_looked_ahead = true;
        rf_chrome_header_release(&whole);
    }
    return self->header.is_kineto;
}

static call_type define_type(scanner *self, rf_span category, rf_span name, bool is_whole)
{
    rf_regions *regions = &self->scan->slices.trace->regions;
    rf_kineto_meaning meaning = rf_kineto_meaning_of(category, name);
    bool is_special = meaning.use != RF_KINETO_HOST || meaning.kind != RF_SLICE_CALL ||
                      meaning.is_collective || meaning.group.length != category.length;

    /* Kineto writes no begins and ends. */
    if (is_special && !(is_whole && is_kineto(self))) {
        meaning = (rf_kineto_meaning){RF_KINETO_HOST, RF_SLICE_CALL, name, category};
    }
    call_type type = {RF_NONE, meaning.use, meaning.kind, meaning.step, meaning.is_collective};

    if (meaning.use == RF_KINETO_HOST || meaning.use == RF_KINETO_GPU) {
        bool has_name = rf_span_trim(meaning.name).length > 0;

        type.region = rf_regions_add(regions, has_name ? meaning.name : rf_span_of("(unnamed)"));
        rf_regions_set_group(regions, type.region, meaning.group);
    }
    return type;
}

static const call_type *find_type(scanner *self, const rf_chrome_event *event, char phase)
{
    rf_span category = event->fields[RF_CHROME_CATEGORY];
    rf_span name = event->fields[RF_CHROME_NAME];
    size_t count = self->type_keys.count;
    uint32_t id = rf_strings_add(&self->type_keys, make_key(self, phase, category, name));

    if (id == count) {
        RF_RESERVE(self->types, self->type_capacity, count + 1);
        self->types[id] = define_type(self, category, name, phase == 'X');
    }
    return &self->types[id];
}

static rf_slice_track *note_times(const scanner *self, uint32_t id, int64_t first, int64_t last)
{
    rf_slice_track *track = &self->scan->slices.contents.tracks[id];

    track->first_time = RF_MIN(track->first_time, first);
    track->last_time = RF_MAX(track->last_time, last);
    return track;
}

static uint64_t correlation_of(const rf_chrome_event *event)
{
    int64_t id;

    return rf_number_parse_integer(event->fields[RF_CHROME_CORRELATION], &id) && id >= 0
               ? (uint64_t)id
               : RF_NO_CORRELATION;
}

static bool take_whole_call(scanner *self, const rf_chrome_event *event, int64_t time)
{
    int64_t duration;

    if (!rf_chrome_times_parse(event->fields[RF_CHROME_DURATION], &duration) ||
        time + duration > RF_CHROME_MAX_TIME) {
        return false;
    }
    const call_type *type = find_type(self, event, 'X');

    if (type->region == RF_NONE) {
        self->scan->python_frames += type->use == RF_KINETO_PYTHON;
        return true;
    }
    rf_slice slice = {
        .start = time,
        .end = time + RF_MAX(duration, 0),
        .track = find_track(self, event, type->use == RF_KINETO_GPU),
        .id = type->region,
        .order = self->order++,
        .kind = (uint8_t)type->kind,
    };

    if (type->kind == RF_SLICE_STEP) {
        slice.step = type->step;
    } else if (type->kind != RF_SLICE_CALL) {
        slice.correlation = correlation_of(event);
    }
    if (type->kind == RF_SLICE_LAUNCH && slice.correlation == RF_NO_CORRELATION) {
        slice.kind = RF_SLICE_CALL;
    }
    if (type->is_collective) {
        rf_kineto_describe_collective(event, self->scan->groups, &slice);
    }
    self->scan->slices.contents.tracks[slice.track].is_nested = false;
    rf_slice_scan_store(&self->scan->slices, &slice);
    return true;
}

static void end_call(const scanner *self, call_stack *stack, int64_t time)
{
    rf_slice *slice = &stack->items[--stack->count];

    slice->end = RF_MAX(time, slice->start);
    slice->step = 0;
    rf_slice_scan_store(&self->scan->slices, slice);
}

/*
 * How many open calls an end closes. That is one, unless events were lost in the innermost: then
 * its name tells whether its own begin was among them, or the ends of calls inside it.
 */
static size_t count_ended(const scanner *self, call_stack *stack, rf_span name)
{
    const rf_region *regions = self->scan->slices.trace->regions.items;

    if (stack->count == 0) {
        return 0;
    }
    uint64_t *explained = &stack->items[stack->count - 1].step;
    uint64_t lost = RF_MIN(self->header.invalid_events - *explained, MAX_LOST_ENDS);

    name = rf_span_trim(name);
    if (lost == 0 || name.length == 0 || !rf_utf8_is_valid(name)) {
        return 1;
    }
    for (size_t count = 1; count <= RF_MIN(stack->count, lost + 1); count++) {
        if (rf_span_is(name, regions[stack->items[stack->count - count].id].name)) {
            return count;
        }
    }
    ++*explained;
    return 0;
}

static void take_begin_or_end(scanner *self, const rf_chrome_event *event, char phase, int64_t time)
{
    uint32_t id = find_track(self, event, false);
    call_stack *stack = &self->stacks[id - self->first_track];
    size_t ended = phase == 'E' ? count_ended(self, stack, event->fields[RF_CHROME_NAME]) : 0;

    if (phase == 'E' && ended == 0) {
        self->file.stray_ends++;
        return;
    }
    note_times(self, id, time, time)->is_nested &= time >= stack->time;
    stack->time = time;
    if (phase == 'E') {
        while (ended-- > 0) {
            end_call(self, stack, time);
        }
        return;
    }
    RF_RESERVE(stack->items, stack->capacity, stack->count + 1);
    stack->items[stack->count] = (rf_slice){
        .start = time,
        .step = self->header.invalid_events,
        .track = id,
        .id = find_type(self, event, phase)->region,
        .order = self->order++,
        .depth = (uint32_t)stack->count + 1,
    };
    stack->count++;
}

/* rankfold's own output tells a counter's threads apart by such keys. */
static bool is_thread_key(rf_span key)
{
    int32_t thread;

    return rf_span_skip(&key, "thread ") && rf_number_parse_index(key, &thread);
}

static void take_counter(scanner *self, const rf_chrome_event *event, int64_t time)
{
    for (rf_span series = event->series; series.length > 0;) {
        rf_span key = rf_unpack_span(&series);
        rf_span name = event->fields[RF_CHROME_NAME];
        rf_slice slice = {.start = time, .end = time, .kind = RF_SLICE_READING};

        if (!rf_number_parse_real(rf_unpack_span(&series), &slice.reading) ||
            !isfinite(slice.reading)) {
            continue;
        }
        slice.track = find_track(self, event, false);
        slice.order = self->order++;
        self->key.length = 0;
        rf_buffer_append(&self->key, name.start, name.length);
        if (!is_thread_key(key)) {
            rf_buffer_append_text(&self->key, " ");
            rf_buffer_append(&self->key, key.start, key.length);
        }
        slice.id = rf_metrics_add(&self->scan->slices.trace->counters, rf_buffer_span(&self->key),
                                  "", RF_METRIC_USER_EVENT);
        rf_slice_scan_store(&self->scan->slices, &slice);
    }
}

/* rankfold gives a rank the next number as its pid, and names it "Rank 3 on HOST". */
static void take_process_name(const scanner *self, rf_span label, rf_slice_track *track)
{
    int32_t rank;
    int32_t pid;

    if (!rf_span_skip(&label, "Rank ")) {
        return;
    }
    rf_span digits = rf_span_leading_digits(label);
    rf_span host = rf_span_between(rf_span_end(digits), rf_span_end(label));

    if (rf_number_parse_index(digits, &rank) &&
        rf_number_parse_index(rf_span_of(track->pid), &pid) && rank == pid - 1 &&
        (host.length == 0 || rf_span_skip(&host, " on "))) {
        track->own_rank = rank;
        track->host = keep(self, host);
    }
}

static void take_label(scanner *self, const rf_chrome_event *event)
{
    const rf_span *fields = event->fields;
    bool is_of_thread = rf_span_is(fields[RF_CHROME_NAME], "thread_name");

    if (!is_of_thread && !rf_span_is(fields[RF_CHROME_NAME], "process_name")) {
        return;
    }
    uint32_t id = find_track(self, event, false);
    rf_slice_track *track = &self->scan->slices.contents.tracks[id];

    if (is_of_thread) {
        track->name = keep(self, fields[RF_CHROME_LABEL]);
        track->is_gpu = rf_span_is(fields[RF_CHROME_TRACK_KIND], "gpu");
    } else {
        take_process_name(self, fields[RF_CHROME_LABEL], track);
    }
}

static bool take_event(void *state, const rf_chrome_event *event)
{
    scanner *self = state;
    char phase = *event->fields[RF_CHROME_PHASE].start;
    int64_t time;

    if (phase == 'M') {
        take_label(self, event);
        return true;
    }
    if (phase != 'X' && phase != 'B' && phase != 'E' && phase != 'C') {
        /* Kineto's arrows only repeat the correlations. */
        self->file.skipped_events +=
            phase != '\0' && !rf_span_is(event->fields[RF_CHROME_CATEGORY], "ac2g");
        return true;
    }
    if (!rf_chrome_times_parse(event->fields[RF_CHROME_TIME], &time)) {
        return false;
    }
    /* As calls, they would be threads that run the same time again. */
    if (phase == 'X' && event->fields[RF_CHROME_MEAN_OF_TOTAL].length > 0 &&
        rf_span_starts_with(event->fields[RF_CHROME_NAME], "Total ")) {
        self->file.skipped_events++;
        return true;
    }
    if (phase == 'X') {
        return take_whole_call(self, event, time);
    }
    if (phase == 'C') {
        take_counter(self, event, time);
    } else {
        take_begin_or_end(self, event, phase, time);
    }
    return true;
}

/* Returns whether any track has something. */
static bool end_tracks(scanner *self)
{
    bool has_data = false;

    for (size_t i = 0; i < self->track_keys.count; i++) {
        const rf_slice_track *track = &self->scan->slices.contents.tracks[self->first_track + i];

        self->file.open_calls += self->stacks[i].count;
        while (self->stacks[i].count > 0) {
            end_call(self, &self->stacks[i], track->last_time);
        }
        free(self->stacks[i].items);
        has_data |= track->call_count + track->reading_count > 0;
    }
    return has_data;
}

static void report(const rf_chrome_header *header, const rf_source *source, bool has_data,
                   rf_inputs *inputs)
{
    rf_buffer message = {0};

    if (header->invalid_events > 0) {
        rf_buffer_print(
            &message, "; skipped %" PRIu64 " event%s of invalid JSON, first at byte %" PRIu64,
            header->invalid_events, rf_plural(header->invalid_events), header->first_invalid_byte);
    }
    if (header->refused_events > 0) {
        rf_buffer_print(&message, "; skipped %" PRIu64 " event%s without a usable ts or dur",
                        header->refused_events, rf_plural(header->refused_events));
    }
    if (header->damage) {
        rf_buffer_print(&message, "; %s%s", header->damage,
                        has_data ? "; kept the events before" : "");
    }
    if (!has_data) {
        rf_buffer_append_text(&message, source->bytes > 0 ? "; holds no calls" : "; is empty");
    }
    rf_input_state state = message.length > 0 ? RF_INPUT_CUT : RF_INPUT_OK;

    rf_source_report(source, has_data ? state : RF_INPUT_EMPTY,
                     message.length > 0 ? rf_buffer_text(&message) + strlen("; ") : NULL, inputs);
    rf_buffer_release(&message);
}

static void add_file(scanner *self)
{
    rf_slice_contents *contents = &self->scan->slices.contents;
    const rf_chrome_header *header = &self->header;
    rf_slice_file *file = &self->file;

    file->is_one_process = header->is_kineto;
    file->is_complete = !header->damage;
    file->rank = header->has_rank ? header->rank : -1;
    file->world_size = header->world_size;
    file->base_time = header->base_time;
    file->host = keep(self, rf_buffer_span(&header->host));
    file->backend = keep(self, rf_buffer_span(&header->backend));
    for (size_t i = self->first_track; i < contents->track_count; i++) {
        contents->tracks[i].file = (uint32_t)contents->file_count;
    }
    rf_slice_scan_add_file(&self->scan->slices, file);
}

bool rf_chrome_scan_file(rf_chrome_scan *scan, rf_sources sources, size_t position, rf_error *error)
{
    const rf_source *source = &sources.items[position];
    scanner self = {
        .scan = scan,
        .path = source->path,
        .file = {(uint32_t)position, source->bytes},
        .first_track = scan->slices.contents.track_count,
    };
    bool is_read = rf_chrome_parse(source->path, &self.header, take_event, &self, error);
    bool has_data = end_tracks(&self);

    if (is_read) {
        report(&self.header, source, has_data, &scan->slices.trace->inputs);
    } else {
        rf_source_report(source, RF_INPUT_UNREADABLE, error->message, &scan->slices.trace->inputs);
    }
    rf_chrome_groups_end_file(scan->groups, &self.header);
    add_file(&self);
    rf_chrome_header_release(&self.header);
    rf_buffer_release(&self.key);
    rf_strings_release(&self.type_keys);
    rf_strings_release(&self.track_keys);
    free(self.types);
    free(self.stacks);
    return (is_read || error->status != RF_STOPPED) && rf_paged_check(&scan->slices.log, error);
}
