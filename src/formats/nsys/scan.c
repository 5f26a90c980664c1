#include "formats/nsys/scan.h"

#include "base/sort.h"
#include "base/stop.h"
#include "formats/common/sources.h"
#include "formats/nsys/facts.h"
#include "formats/nsys/names.h"

#include <inttypes.h>

/* NVTX's values of eventType. A range from start to end may cross threads and other ranges. */
enum { MARK = 34, THREAD_NAME = 39, PUSH_POP_RANGE = 59, START_END_RANGE = 60 };

/* The columns of a query. Those of threads and those of streams differ in the last three. */
enum { START, END, OWNER, NAME, CORRELATION, COMMON_COLUMNS };
enum { TYPE = COMMON_COLUMNS, TEXT, DOMAIN };
enum { DEVICE = COMMON_COLUMNS, STREAM };

typedef struct {
    const char *name;
    rf_nsys_row_kind kind;
    const char *name_column;
} table;

/* Of two calls with the same times, the one whose table comes first is the outer. */
static const table tables[] = {
    {"NVTX_EVENTS", RF_NSYS_RANGE, "textId"},
    {"MPI_P2P_EVENTS", RF_NSYS_MPI_CALL, "textId"},
    {"MPI_COLLECTIVES_EVENTS", RF_NSYS_MPI_CALL, "textId"},
    {"MPI_START_WAIT_EVENTS", RF_NSYS_MPI_CALL, "textId"},
    {"MPI_OTHER_EVENTS", RF_NSYS_MPI_CALL, "textId"},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", RF_NSYS_CUDA_CALL, "nameId"},
    {"CUPTI_ACTIVITY_KIND_KERNEL", RF_NSYS_KERNEL, "demangledName"},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", RF_NSYS_GRAPH, "NULL"},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", RF_NSYS_MEMORY_COPY, "copyKind"},
    {"CUPTI_ACTIVITY_KIND_MEMSET", RF_NSYS_MEMORY_SET, "NULL"},
};

/* Without padding, as its bytes are the key. */
typedef struct {
    uint64_t owner; /* as rf_nsys_facts_thread() gives it */
    int64_t device; /* -1 for a thread */
    int64_t stream;
} track_key;

typedef struct {
    rf_slice_scan *scan;
    rf_nsys_database *database;
    rf_nsys_facts facts;
    uint32_t order;
    uint64_t skipped_events;
    uint64_t refused_rows;

    size_t first_track;
    rf_strings track_keys;

    rf_map named; /* by the name column of the present table: a place among the `patterns` */
    rf_slice *patterns;
    size_t pattern_capacity;

    rf_slice *open_calls;
    size_t open_count;
    size_t open_capacity;
} scanner;

static bool is_on_stream(rf_nsys_row_kind kind)
{
    return kind != RF_NSYS_RANGE && kind != RF_NSYS_MPI_CALL && kind != RF_NSYS_CUDA_CALL;
}

static int64_t value_of(const scanner *self, int column)
{
    return rf_nsys_database_integer(self->database, column);
}

static uint32_t find_track(scanner *self, track_key key)
{
    size_t count = self->track_keys.count;
    uint32_t id = rf_strings_add(&self->track_keys, (rf_span){(const char *)&key, sizeof key});

    if (id == count) {
        bool is_gpu = key.device >= 0;
        char *pid = rf_text_format("%" PRId64, is_gpu ? key.device : (int64_t)(key.owner >> 32));
        char *tid = rf_text_format("%" PRId64, is_gpu ? key.stream : (uint32_t)key.owner);

        rf_slice_scan_add_track(self->scan, is_gpu, rf_span_of(pid), rf_span_of(tid));
        free(pid);
        free(tid);
    }
    return (uint32_t)self->first_track + id;
}

static rf_span text_of_range(const scanner *self)
{
    rf_span text = rf_nsys_database_text(self->database, TEXT);

    return text.length > 0 ? text : rf_nsys_facts_string(&self->facts, value_of(self, NAME));
}

/* The part of the row's slice that its name decides. */
static rf_slice find_pattern(scanner *self, rf_nsys_row_kind kind)
{
    rf_regions *regions = &self->scan->trace->regions;

    if (kind == RF_NSYS_RANGE) {
        rf_span text = text_of_range(self);
        /* Older releases give MPI's calls as ranges in a domain of their own. */
        bool is_mpi = value_of(self, DOMAIN) > 0 && rf_span_starts_with(text, "MPI_");

        return rf_nsys_names_define(regions, is_mpi ? RF_NSYS_MPI_CALL : kind, text);
    }
    int64_t name = value_of(self, NAME);
    size_t count = self->named.count;
    uint32_t id = rf_map_number(&self->named, (uint64_t)name);

    RF_RESERVE(self->patterns, self->pattern_capacity, count + 1);
    if (id == count) {
        self->patterns[id] = rf_nsys_names_define(regions, kind,
                                                  kind == RF_NSYS_MEMORY_COPY
                                                      ? rf_span_of(rf_nsys_names_of_copy(name))
                                                      : rf_nsys_facts_string(&self->facts, name));
    }
    return self->patterns[id];
}

static void correlate(const scanner *self, rf_nsys_row_kind kind, rf_slice *slice)
{
    int64_t correlation = value_of(self, CORRELATION);

    if (kind == RF_NSYS_MPI_CALL) {
        /* A call has a row for each of its requests or messages. */
        slice->correlation = (uint64_t)(slice->start + RF_NSYS_MAX_TIME);
        slice->may_repeat = true;
    } else if (kind == RF_NSYS_CUDA_CALL && correlation < 0) {
        slice->kind = RF_SLICE_CALL;
    } else if (kind != RF_NSYS_RANGE) {
        slice->correlation = correlation < 0 ? RF_NO_CORRELATION : (uint64_t)correlation;
        slice->may_repeat = kind == RF_NSYS_CUDA_CALL;
    }
}

static bool is_time(int64_t time)
{
    return time >= -RF_NSYS_MAX_TIME / 2 && time <= RF_NSYS_MAX_TIME;
}

/* Returns false if the row cannot be used. */
static bool take_call(scanner *self, rf_nsys_row_kind kind)
{
    int64_t start = value_of(self, START);
    int64_t end = value_of(self, END);
    int64_t owner = value_of(self, OWNER);
    track_key key = {rf_nsys_facts_thread(owner), -1, -1};
    bool is_open = end == RF_NSYS_NULL && !is_on_stream(kind);

    if (is_on_stream(kind)) {
        key = (track_key){key.owner >> 32 << 32, value_of(self, DEVICE), value_of(self, STREAM)};
    }
    if (!is_time(start) || !(is_open || is_time(end)) || owner == RF_NSYS_NULL ||
        (is_on_stream(kind) && (key.device < 0 || key.stream == RF_NSYS_NULL))) {
        return false;
    }
    rf_slice slice = find_pattern(self, kind);

    slice.start = start;
    slice.end = RF_MAX(start, end);
    slice.track = find_track(self, key);
    slice.order = self->order++;
    correlate(self, kind, &slice);
    if (is_open) {
        rf_slice_track *track = &self->scan->contents.tracks[slice.track];

        track->last_time = RF_MAX(track->last_time, start);
        RF_RESERVE(self->open_calls, self->open_capacity, self->open_count + 1);
        self->open_calls[self->open_count++] = slice;
    } else {
        rf_slice_scan_store(self->scan, &slice);
    }
    return true;
}

static void read_table(scanner *self, const table *from)
{
    const char *const of_threads[] = {
        "start", "end",      "globalTid", from->name_column, "correlationId", "eventType",
        "text",  "domainId", NULL};
    const char *const of_streams[] = {"start",         "end",      "globalPid", from->name_column,
                                      "correlationId", "deviceId", "streamId",  NULL};

    rf_nsys_database_select(self->database, from->name,
                            is_on_stream(from->kind) ? of_streams : of_threads);
    while (rf_nsys_database_next(self->database)) {
        int64_t type = from->kind == RF_NSYS_RANGE ? value_of(self, TYPE) : PUSH_POP_RANGE;

        if (type == PUSH_POP_RANGE) {
            self->refused_rows += !take_call(self, from->kind);
        } else if (type == THREAD_NAME) {
            rf_nsys_facts_name_thread(&self->facts, value_of(self, OWNER), text_of_range(self));
        }
        self->refused_rows += type == RF_NSYS_NULL;
        self->skipped_events += type == MARK || type == START_END_RANGE;
    }
    rf_map_release(&self->named);
}

static void close_open_calls(const scanner *self)
{
    for (size_t i = 0; i < self->open_count; i++) {
        rf_slice *call = &self->open_calls[i];

        call->end = self->scan->contents.tracks[call->track].last_time;
        rf_slice_scan_store(self->scan, call);
    }
}

static uint64_t owner_of(const scanner *self, size_t track)
{
    track_key key;

    memcpy(&key, self->track_keys.items[track].start, sizeof key);
    return key.owner;
}

/* Names the threads, and returns what holds for all processes of the file. */
static rf_slice_file describe_file(const scanner *self, size_t position)
{
    rf_strings *strings = &self->scan->trace->strings;
    int64_t first_time = INT64_MAX;

    for (size_t i = 0; i < self->track_keys.count; i++) {
        rf_slice_track *track = &self->scan->contents.tracks[self->first_track + i];

        first_time = RF_MIN(first_time, track->first_time);
        if (!track->is_gpu) {
            track->name = rf_strings_keep(
                strings, rf_nsys_facts_thread_name(&self->facts, owner_of(self, i)));
        }
    }
    return (rf_slice_file){
        .source = (uint32_t)position,
        .is_one_process = true,
        .is_complete = !rf_nsys_database_damage(self->database),
        /* With --ts-normalize, the export counts from the epoch already. */
        .base_time = first_time > self->facts.start_time / 2 ? 0 : self->facts.start_time,
        .skipped_events = self->skipped_events,
        .open_calls = self->open_count,
        .host = rf_strings_keep_text(strings, self->facts.host),
        .backend = "",
    };
}

/* They come in the order of their pids, which is that of their ranks unless those are stated. */
static void add_processes(const scanner *self, size_t position)
{
    rf_slice_contents *contents = &self->scan->contents;
    size_t count = self->track_keys.count;
    uint64_t *pids = rf_allocate(count, sizeof *pids);
    rf_slice_file file = describe_file(self, position);

    for (size_t i = 0; i < count; i++) {
        pids[i] = owner_of(self, i) >> 32;
    }
    uint32_t *order = rf_sort_order_ascending(pids, count);

    for (size_t i = 0; i < count; i++) {
        rf_slice_track *track = &contents->tracks[self->first_track + order[i]];

        if (i == 0 || pids[order[i]] != pids[order[i - 1]]) {
            uint32_t rank = rf_map_get(&self->facts.ranks, pids[order[i]]);
            bool is_alone = pids[order[0]] == pids[order[count - 1]];

            file.rank = rank != RF_NONE ? (int32_t)rank : is_alone ? self->facts.launch_rank : -1;
            rf_slice_scan_add_file(self->scan, &file);
            file.skipped_events = file.open_calls = 0;
        }
        track->file = (uint32_t)contents->file_count - 1;
        contents->files[track->file].bytes += track->call_count * sizeof(rf_slice);
    }
    free(order);
    free(pids);
}

static void report(const scanner *self, const rf_source *source)
{
    const char *damage = rf_nsys_database_damage(self->database);
    rf_input_state state = damage || self->refused_rows > 0 ? RF_INPUT_CUT : RF_INPUT_OK;
    rf_buffer message = {0};

    if (self->refused_rows > 0) {
        rf_buffer_print(&message,
                        "; skipped %" PRIu64 " row%s without a usable time, thread or stream",
                        self->refused_rows, rf_plural(self->refused_rows));
    }
    if (damage) {
        rf_buffer_print(&message, "; %s", damage);
    }
    if (source->bytes == 0) {
        state = RF_INPUT_EMPTY;
        rf_buffer_append_text(&message, "; is empty");
    } else if (!rf_nsys_database_is_export(self->database)) {
        state = RF_INPUT_UNREADABLE;
        rf_buffer_append_text(&message, "; " RF_NSYS_NO_EXPORT);
    } else if (self->track_keys.count == 0) {
        state = RF_INPUT_EMPTY;
        rf_buffer_append_text(&message, "; holds no calls of CUDA, NVTX or MPI");
    } else if (damage) {
        rf_buffer_append_text(&message, "; kept what could be read of each table");
    }
    rf_source_report(source, state,
                     message.length > 0 ? rf_buffer_text(&message) + strlen("; ") : NULL,
                     &self->scan->trace->inputs);
    rf_buffer_release(&message);
}

bool rf_nsys_scan_file(rf_slice_scan *scan, rf_sources sources, size_t position, rf_error *error)
{
    scanner self = {scan, rf_nsys_database_open(sources.items[position].path),
                    .first_track = scan->contents.track_count};

    self.facts = rf_nsys_facts_read(self.database);
    for (size_t i = 0; rf_nsys_database_is_export(self.database) && i < RF_COUNT_OF(tables); i++) {
        read_table(&self, &tables[i]);
    }
    close_open_calls(&self);
    add_processes(&self, position);
    report(&self, &sources.items[position]);
    rf_nsys_database_close(self.database);
    rf_nsys_facts_release(&self.facts);
    rf_strings_release(&self.track_keys);
    free(self.patterns);
    free(self.open_calls);
    return rf_stop_may_continue(error) && rf_paged_check(&scan->log, error);
}
