#include "formats/common/slice_layout.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/sort.h"

#include <inttypes.h>

/* A file's correlations stay below this bit, and its place among its rank's files goes above. */
enum { CYCLE_SHIFT = 44 };

/* A pid or a tid. Numbers come first, then negative ones, then other texts. */
typedef struct {
    enum { FIRST, NUMBER, NEGATIVE_NUMBER, TEXT } class;
    uint64_t magnitude;
    const char *text;
} track_id;

/* The tracks of one process in one file. */
typedef struct {
    uint32_t file;
    int32_t rank; /* -1 until it is known */
    const char *pid;
    const char *host;
    int64_t first_time; /* with the base time */
    int64_t last_time;
    uint64_t cycle; /* its place among those of its rank */
} process;

typedef struct {
    rf_slice_track *track;
    uint32_t process;
    int32_t rank;
    track_id pid;
    track_id tid;
} entry;

typedef struct {
    rf_sources sources;
    rf_slice_contents *contents;
    rf_trace *trace;
    entry *entries; /* one for each track, and later for each that has slices */
    size_t entry_count;
    process *processes;
    size_t process_count;
} planner;

static const char *path_of(const planner *self, uint32_t file)
{
    return self->sources.items[self->contents->files[file].source].path;
}

static track_id id_of(const char *text)
{
    rf_span digits = rf_span_of(text);
    int64_t number;

    rf_span_skip(&digits, "stream ");
    if (!rf_number_parse_integer(digits, &number)) {
        return (track_id){TEXT, 0, text};
    }
    return number >= 0 ? (track_id){NUMBER, (uint64_t)number, text}
                       : (track_id){NEGATIVE_NUMBER, -(uint64_t)number, text};
}

static int compare_ids(track_id a, track_id b)
{
    if (a.class != b.class) {
        return RF_COMPARE(a.class, b.class);
    }
    return a.magnitude != b.magnitude ? RF_COMPARE(a.magnitude, b.magnitude)
                                      : strverscmp(a.text, b.text);
}

static bool has_slices(const rf_slice_track *track)
{
    return track->call_count + track->reading_count > 0;
}

static int compare_by_process(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;
    int order = a->track->file != b->track->file ? RF_COMPARE(a->track->file, b->track->file)
                                                 : compare_ids(a->pid, b->pid);

    return order != 0 ? order : RF_COMPARE(a->track, b->track);
}

/* Threads come before streams, and tracks with only readings last. 0 means the same location. */
static int compare_places(const entry *a, const entry *b)
{
    int class_a = a->track->call_count > 0 ? a->track->is_gpu : 2;
    int class_b = b->track->call_count > 0 ? b->track->is_gpu : 2;

    if (a->rank != b->rank || class_a != class_b) {
        return a->rank != b->rank ? RF_COMPARE(a->rank, b->rank) : RF_COMPARE(class_a, class_b);
    }
    int by_pid = compare_ids(a->pid, b->pid);
    int by_tid = compare_ids(a->tid, b->tid);

    return (a->track->is_gpu && by_pid != 0) || by_tid == 0 ? by_pid : by_tid;
}

static int compare_by_place(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;
    int order = compare_places(a, b);

    return order != 0 ? order : RF_COMPARE(a->track, b->track);
}

/* A cut may have taken the base time, which is the same for all files of a run. */
static void restore_base_times(rf_slice_contents *contents)
{
    int64_t base_time = 0;

    for (size_t i = 0; i < contents->file_count; i++) {
        base_time = RF_MAX(base_time, contents->files[i].base_time);
    }
    for (size_t i = 0; i < contents->track_count; i++) {
        const rf_slice_track *track = &contents->tracks[i];
        rf_slice_file *file = &contents->files[track->file];

        if (file->is_one_process && !file->is_complete && file->base_time == 0 &&
            has_slices(track) && track->last_time < base_time / 2) {
            file->base_time = base_time;
        }
    }
}

/* Returns false if the tracks hold nothing. */
static bool describe_process(const planner *self, entry *entries, size_t count, process *result)
{
    const rf_slice_file *file = &self->contents->files[entries->track->file];
    uint64_t most_calls = 0;

    *result = (process){entries->track->file, file->rank, "", file->host, INT64_MAX, INT64_MIN};
    for (entry *at = entries; at < entries + count; at++) {
        const rf_slice_track *track = at->track;

        at->process = (uint32_t)self->process_count;
        if (!file->is_one_process && track->own_rank >= 0) {
            result->rank = track->own_rank;
            result->host = track->host;
        }
        if (file->is_one_process && !track->is_gpu && strcmp(track->pid, track->tid) == 0) {
            at->tid.class = FIRST;
        }
        if (!track->is_gpu && track->call_count > most_calls) {
            most_calls = track->call_count;
            result->pid = track->pid;
        }
        if (has_slices(track)) {
            result->first_time = RF_MIN(result->first_time, file->base_time + track->first_time);
            result->last_time = RF_MAX(result->last_time, file->base_time + track->last_time);
        }
    }
    return result->first_time <= result->last_time;
}

static void find_processes(planner *self)
{
    entry *entries = self->entries;

    rf_sort(entries, self->entry_count, sizeof *entries, compare_by_process);
    for (size_t first = 0, end = 0; first < self->entry_count; first = end) {
        uint32_t file = entries[first].track->file;

        while (end < self->entry_count && entries[end].track->file == file &&
               (self->contents->files[file].is_one_process ||
                compare_ids(entries[end].pid, entries[first].pid) == 0)) {
            end++;
        }
        self->process_count += describe_process(self, entries + first, end - first,
                                                &self->processes[self->process_count]);
    }
}

/* Those that state no rank take the free ones in order. */
static void assign_ranks(rf_log *log, planner *self)
{
    rf_map taken = {0};
    int32_t next = 0;

    for (size_t i = 0; i < self->process_count; i++) {
        if (self->processes[i].rank >= 0) {
            rf_map_put(&taken, (uint64_t)self->processes[i].rank, 0);
        }
    }
    for (process *at = self->processes; at < self->processes + self->process_count; at++) {
        if (at->rank >= 0) {
            continue;
        }
        while (rf_map_get(&taken, (uint64_t)next) != RF_NONE) {
            next++;
        }
        at->rank = next++;
        if (taken.count > 0) {
            rf_warn(log, "%s: states no rank, unlike other files; it is read as rank %d",
                    path_of(self, at->file), at->rank);
        }
    }
    rf_map_release(&taken);
}

static int compare_cycles(const void *context, uint32_t first, uint32_t second)
{
    const process *a = (const process *)context + first;
    const process *b = (const process *)context + second;

    return a->rank != b->rank ? RF_COMPARE(a->rank, b->rank)
                              : RF_COMPARE(a->first_time, b->first_time);
}

/* A profiler that repeats its schedule writes a file for each cycle. */
static bool number_cycles(planner *self, rf_error *error)
{
    uint32_t *order = rf_sort_order(self->process_count, compare_cycles, self->processes);
    bool ok = true;

    for (size_t i = 1; ok && i < self->process_count; i++) {
        const process *earlier = &self->processes[order[i - 1]];
        process *later = &self->processes[order[i]];

        if (later->rank == earlier->rank) {
            later->cycle = earlier->cycle + 1;
            ok = (strcmp(earlier->pid, later->pid) == 0 &&
                  earlier->last_time <= later->first_time) ||
                 rf_inputs_fail_same_metric(error, path_of(self, earlier->file),
                                            path_of(self, later->file), RF_TIME);
        }
    }
    free(order);
    return ok;
}

static void keep_entries_with_slices(planner *self)
{
    size_t kept = 0;

    for (size_t i = 0; i < self->entry_count; i++) {
        if (has_slices(self->entries[i].track)) {
            self->entries[kept] = self->entries[i];
            self->entries[kept++].rank = self->processes[self->entries[i].process].rank;
        }
    }
    self->entry_count = kept;
    rf_sort(self->entries, kept, sizeof *self->entries, compare_by_place);
}

static void add_setting(rf_trace *trace, rf_trace_location *location, const char *key,
                        const char *value)
{
    if (*value) {
        rf_metadata_add(&location->metadata, key, rf_strings_keep_text(&trace->strings, value));
    }
}

static void add_number(rf_trace *trace, rf_trace_location *location, const char *key, int64_t value)
{
    char *text = rf_text_format("%" PRId64, value);

    add_setting(trace, location, key, value > 0 ? text : "");
    free(text);
}

static void add_location(const planner *self, const entry *first, int32_t thread)
{
    rf_trace *trace = self->trace;
    const rf_slice_track *track = first->track;
    const rf_slice_file *file = &self->contents->files[track->file];
    rf_trace_location *location = &trace->locations[trace->location_count++];

    *location = (rf_trace_location){
        .rank = first->rank,
        .thread = thread,
        .kind = track->is_gpu ? RF_LOCATION_GPU : rf_location_kind_of_thread(thread),
        .source = path_of(self, track->file),
        .host = self->processes[first->process].host,
        .name = track->name,
        .complete = true,
    };
    if (track->call_count == 0) {
        location->kind = RF_LOCATION_METRICS;
    } else if (track->is_gpu && !*track->name) {
        rf_span stream = rf_span_of(track->tid);

        rf_span_skip(&stream, "stream ");
        char *name = rf_text_format("GPU %s stream %s", track->pid, stream.start);

        location->name = rf_strings_keep_text(&trace->strings, name);
        free(name);
    }
    add_setting(trace, location, "pid", track->pid);
    add_setting(trace, location, "tid", track->tid);
    add_setting(trace, location, "Backend", file->backend);
    add_number(trace, location, RF_STATED_RANKS_KEY, file->world_size);
    add_number(trace, location, "Base Time (ns)", file->base_time);
}

/* Readings on a track without calls go to their rank's first location. */
static void add_locations(const planner *self, rf_slice_route *routes)
{
    rf_trace *trace = self->trace;
    size_t first_of_rank = 0;

    trace->locations = rf_allocate(self->entry_count, sizeof *trace->locations);
    for (const entry *at = self->entries; at < self->entries + self->entry_count; at++) {
        bool starts_rank = at == self->entries || at[-1].rank != at->rank;
        bool has_calls = at->track->call_count > 0;

        first_of_rank = starts_rank ? trace->location_count : first_of_rank;
        bool is_new = starts_rank || (has_calls && compare_places(at - 1, at) != 0);

        if (is_new) {
            add_location(self, at, (int32_t)(trace->location_count - first_of_rank));
        }
        routes[at->track - self->contents->tracks].location =
            (uint32_t)(has_calls ? trace->location_count - 1 : first_of_rank);
    }
}

/* Each location gets a share of its files' sizes, by its number of slices. */
static void complete_routes(const planner *self, rf_slice_route *routes)
{
    rf_trace *trace = self->trace;
    rf_slice_contents *contents = self->contents;
    uint64_t *file_slices = rf_allocate_zeroed(contents->file_count, sizeof *file_slices);
    bool *lacks_depth = rf_allocate_zeroed(trace->location_count, sizeof *lacks_depth);
    bool *is_counted = rf_allocate_zeroed(contents->file_count, sizeof *is_counted);
    int64_t start = self->process_count > 0 ? INT64_MAX : 0;

    for (size_t i = 0; i < self->process_count; i++) {
        start = RF_MIN(start, self->processes[i].first_time);
    }
    trace->start_time = (uint64_t)RF_MAX(start, 0);
    for (const entry *at = self->entries; at < self->entries + self->entry_count; at++) {
        file_slices[at->track->file] += at->track->call_count + at->track->reading_count;
        lacks_depth[routes[at->track - contents->tracks].location] |= !at->track->is_nested;
    }
    for (const entry *at = self->entries; at < self->entries + self->entry_count; at++) {
        const rf_slice_track *track = at->track;
        const rf_slice_file *file = &contents->files[track->file];
        rf_slice_route *route = &routes[track - contents->tracks];
        rf_trace_location *location = &trace->locations[route->location];

        route->time_offset = (uint64_t)(file->base_time - RF_MIN(start, 0));
        route->correlation_offset = self->processes[at->process].cycle << CYCLE_SHIFT;
        route->keeps_depth = !lacks_depth[route->location];
        location->bytes +=
            (uint64_t)((__uint128_t)file->bytes * (track->call_count + track->reading_count) /
                       RF_MAX(file_slices[track->file], 1));
        location->complete &= file->is_complete;
        location->unknown_records += is_counted[track->file] ? 0 : file->skipped_events;
        is_counted[track->file] = true;
    }
    free(file_slices);
    free(lacks_depth);
    free(is_counted);
}

static bool lay_out(rf_log *log, rf_sources sources, rf_slice_contents *contents,
                    rf_slice_route *routes, rf_trace *trace, rf_error *error)
{
    planner self = {sources, contents, trace, .entry_count = contents->track_count};

    self.entries = rf_allocate(contents->track_count, sizeof *self.entries);
    self.processes = rf_allocate(contents->track_count, sizeof *self.processes);
    for (size_t i = 0; i < contents->track_count; i++) {
        rf_slice_track *track = &contents->tracks[i];

        self.entries[i] = (entry){track, .pid = id_of(track->pid), .tid = id_of(track->tid)};
    }
    restore_base_times(contents);
    find_processes(&self);
    assign_ranks(log, &self);
    bool ok = number_cycles(&self, error);

    if (ok) {
        keep_entries_with_slices(&self);
        add_locations(&self, routes);
        complete_routes(&self, routes);
    }
    free(self.entries);
    free(self.processes);
    return ok;
}

static void add_world(rf_log *log, const rf_slice_contents *contents, rf_trace *trace)
{
    size_t stated = 0;
    size_t size = 0;
    size_t traced = 0;

    for (size_t i = 0; i < contents->file_count; i++) {
        stated = RF_MAX(stated, (size_t)contents->files[i].world_size);
    }
    for (size_t i = 0; i < trace->location_count; i++) {
        traced += trace->locations[i].thread == 0;
        size = (size_t)trace->locations[i].rank + 1;
    }
    if (traced > 0 && traced < stated) {
        rf_note(log, "the files hold %zu of the run's %zu ranks", traced, stated);
    }
    size = RF_MIN(RF_MAX(size, stated), RF_MAX_RANKS);
    rf_communicator *world = rf_trace_add_communicator(trace, "world", RF_COMMUNICATOR_INTRA, size);

    for (size_t rank = 0; rank < size; rank++) {
        world->members[rank] = (int32_t)rank;
    }
}

static void note_omissions(rf_log *log, const rf_slice_contents *contents)
{
    rf_slice_file sum = {0};

    for (size_t i = 0; i < contents->file_count; i++) {
        sum.open_calls += contents->files[i].open_calls;
        sum.stray_ends += contents->files[i].stray_ends;
    }
    if (sum.open_calls > 0) {
        rf_note(log, "closed %" PRIu64 " call%s without an end at the thread's last event",
                sum.open_calls, rf_plural(sum.open_calls));
    }
    if (sum.stray_ends > 0) {
        rf_note(log, "ignored %" PRIu64 " end%s without a begin", sum.stray_ends,
                rf_plural(sum.stray_ends));
    }
}

rf_slice_route *rf_slice_layout_make(const rf_context *context, rf_sources sources,
                                     const rf_slice_scan *scan, rf_error *error)
{
    rf_slice_contents all = {0};
    size_t first_own_track = rf_slice_scan_gather(context->comm, scan, &all);
    rf_slice_route *routes = rf_allocate_zeroed(all.track_count, sizeof *routes);

    if (lay_out(context->log, sources, &all, routes, scan->trace, error)) {
        add_world(context->log, &all, scan->trace);
        note_omissions(context->log, &all);
        memmove(routes, routes + first_own_track, scan->contents.track_count * sizeof *routes);
    } else {
        free(routes);
        routes = NULL;
    }
    free(all.files);
    free(all.tracks);
    return routes;
}
