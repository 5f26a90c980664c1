#include "formats/caliper/scan.h"

#include "base/limits.h"
#include "base/sort.h"
#include "formats/common/sources.h"

/* With these bounds, a start and an offset add up without overflow. */
#define MAX_NANOSECONDS (INT64_C(1) << 62)
#define BILLION INT64_C(1000000000)

/* Only damage makes the time fall this often. */
enum { MAX_THREADS = 100000 };

typedef struct {
    uint64_t first_time;
    int64_t last_time;
} thread_times;

typedef struct {
    rf_caliper_stream stream;
    int64_t rank; /* -1 until a snapshot names it */
    bool has_several_ranks;

    thread_times *threads; /* in the order of the file */
    size_t thread_count;
    size_t thread_capacity;
    uint32_t current;
    rf_map by_id;
    rf_map by_last_time; /* of all but the current thread */

    rf_caliper_segment *segments;
    size_t segment_count;
    size_t segment_capacity;
} scanner;

int64_t rf_caliper_scan_time(const rf_caliper_stream *stream)
{
    int64_t time = rf_caliper_stream_integer(stream, RF_CALIPER_OFFSET_NS, -1);

    if (time < 0) {
        time = rf_caliper_stream_integer(stream, RF_CALIPER_OFFSET_US, -1);
        time = time >= 0 && time < MAX_NANOSECONDS / 1000 ? 1000 * time : -1;
    }
    return time < MAX_NANOSECONDS ? time : -1;
}

const char *rf_caliper_scan_region_attribute(const rf_caliper_stream *stream, size_t node)
{
    uint32_t number = stream->nodes[node].attribute;
    rf_caliper_role role = number == RF_NONE ? RF_CALIPER_NO_ROLE : stream->attributes[number].role;

    if (role != RF_CALIPER_BEGIN && role != RF_CALIPER_END) {
        return NULL;
    }
    const char *name = strchr(stream->attributes[number].name, '#') + 1;
    uint32_t subject = rf_caliper_stream_find(stream, name);

    return subject != RF_NONE && stream->attributes[subject].role == RF_CALIPER_NESTED ? name
                                                                                       : NULL;
}

/*
 * Returns RF_NONE for a new thread. Threads rarely have ids, but a snapshot's duration leads back
 * to the one before it on the same thread, even where buffers were flushed in turns.
 */
static uint32_t find_thread(scanner *self, int64_t time)
{
    int64_t id = rf_caliper_stream_integer(&self->stream, RF_CALIPER_THREAD, -1);
    int64_t duration = rf_caliper_stream_integer(&self->stream, RF_CALIPER_DURATION_NS, -1);

    if (id >= 0) {
        uint32_t known = rf_map_get(&self->by_id, (uint64_t)id);

        if (known == RF_NONE) {
            rf_map_put(&self->by_id, (uint64_t)id, (uint32_t)self->thread_count);
        }
        return known < self->thread_count ? known : RF_NONE;
    }
    if (self->thread_count == 0) {
        return RF_NONE;
    }
    int64_t last = self->threads[self->current].last_time;

    if (duration >= 0 && time - duration != last) {
        uint32_t resumed = rf_map_take(&self->by_last_time, (uint64_t)(time - duration));

        if (resumed != RF_NONE || duration == time) {
            return resumed;
        }
    }
    return time < last ? RF_NONE : self->current;
}

static void take_snapshot(scanner *self, int64_t time)
{
    uint32_t thread = find_thread(self, time);

    if (thread == RF_NONE && self->thread_count == MAX_THREADS) {
        rf_caliper_stream_reject(&self->stream);
        return;
    }
    if (thread == RF_NONE) {
        thread = (uint32_t)self->thread_count;
        RF_RESERVE(self->threads, self->thread_capacity, self->thread_count + 1);
        self->threads[self->thread_count++] = (thread_times){(uint64_t)time, time};
    }
    if (self->segment_count == 0 || thread != self->current) {
        if (self->segment_count > 0) {
            rf_map_put(&self->by_last_time, (uint64_t)self->threads[self->current].last_time,
                       self->current);
        }
        RF_RESERVE(self->segments, self->segment_capacity, self->segment_count + 1);
        self->segments[self->segment_count++] =
            (rf_caliper_segment){.thread = (int32_t)thread, .offset = self->stream.lines.offset};
    }
    self->current = thread;
    self->threads[thread].last_time = time;
    self->segments[self->segment_count - 1].end = self->stream.lines.input.offset;
}

static void scan_snapshots(scanner *self)
{
    rf_caliper_stream *stream = &self->stream;

    while (rf_caliper_stream_next(stream)) {
        const rf_span *values = stream->snapshot.values;
        int64_t time = rf_caliper_scan_time(stream);
        int64_t rank = rf_caliper_stream_integer(stream, RF_CALIPER_RANK, -1);

        if (rank >= 0 && rank < RF_MAX_RANKS) {
            self->has_several_ranks |= self->rank >= 0 && rank != self->rank;
            self->rank = rank;
        }
        if (time >= 0) {
            take_snapshot(self, time);
        } else if (values[RF_CALIPER_BEGIN].start || values[RF_CALIPER_END].start) {
            rf_caliper_stream_reject(stream);
        }
    }
}

static uint64_t start_time_of(const rf_caliper_stream *stream)
{
    int64_t seconds = rf_caliper_stream_global(stream, "starttime.sec", 0);
    int64_t rest = rf_caliper_stream_global(stream, "starttime.nsec", 0);
    bool is_valid =
        seconds > 0 && seconds < MAX_NANOSECONDS / BILLION && rest >= 0 && rest < BILLION;

    return is_valid ? (uint64_t)(seconds * BILLION + rest) : 0;
}

static int compare_threads(const void *context, uint32_t a, uint32_t b)
{
    const thread_times *threads = context;

    return RF_COMPARE(threads[a].first_time, threads[b].first_time);
}

/* The main thread is the first to start, but not always the first in the file. */
static void add_segments(const scanner *self, size_t file, bool is_whole, rf_buffer *segments)
{
    uint32_t *order = rf_sort_order(self->thread_count, compare_threads, self->threads);
    uint32_t *numbers = rf_allocate_ids(self->thread_count);
    int64_t rank =
        self->rank >= 0 ? self->rank : rf_caliper_stream_global(&self->stream, "mpi.rank", 0);
    rf_caliper_segment common = {
        .rank = rank >= 0 && rank < RF_MAX_RANKS ? (int32_t)rank : 0,
        .file = file,
        .start_time = start_time_of(&self->stream),
        .world_size = rf_caliper_stream_global(&self->stream, "mpi.world.size", 0),
        .is_whole = is_whole,
    };

    for (uint32_t i = 0; i < self->thread_count; i++) {
        numbers[order[i]] = i;
    }
    for (size_t i = 0; i < self->segment_count; i++) {
        common.thread = (int32_t)numbers[self->segments[i].thread];
        common.offset = self->segments[i].offset;
        common.end = self->segments[i].end;
        common.first_time = self->threads[self->segments[i].thread].first_time;
        rf_buffer_append(segments, &common, sizeof common);
    }
    free(numbers);
    free(order);
}

static void add_regions(const rf_caliper_stream *stream, rf_regions *regions)
{
    for (size_t node = 0; node < stream->node_count; node++) {
        const char *attribute = rf_caliper_scan_region_attribute(stream, node);

        if (attribute) {
            rf_caliper_stream_add_region(regions, stream->nodes[node].value, attribute);
        }
    }
}

static bool scan_file(scanner *self, const char *path, rf_error *damage)
{
    if (!rf_caliper_stream_open(&self->stream, path, damage)) {
        return false;
    }
    scan_snapshots(self);
    if (self->has_several_ranks) {
        return rf_fail(damage,
                       "mixes the events of several ranks, whose clocks it does not relate; "
                       "name the files that the ranks wrote");
    }
    return self->segment_count > 0 || rf_fail(damage, "has no events with a time");
}

void rf_caliper_scan(rf_sources sources, size_t file, rf_trace *trace, rf_buffer *segments)
{
    const rf_source *source = &sources.items[file];
    scanner self = {.rank = -1};
    rf_error damage;

    if (scan_file(&self, source->path, &damage)) {
        add_regions(&self.stream, &trace->regions);
        add_segments(&self, file, rf_caliper_stream_report(&self.stream, source, &trace->inputs),
                     segments);
    } else {
        rf_source_report(source, RF_INPUT_UNREADABLE, damage.message, &trace->inputs);
    }
    rf_caliper_stream_close(&self.stream);
    rf_map_release(&self.by_id);
    rf_map_release(&self.by_last_time);
    free(self.threads);
    free(self.segments);
}
