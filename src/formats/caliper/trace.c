/* A file's name does not tell its rank, so all files are scanned before the locations are shared.
 */
#include "formats/caliper/trace.h"

#include "analysis/unify/unify.h"
#include "base/limits.h"
#include "base/sort.h"
#include "base/stop.h"
#include "formats/caliper/decode.h"
#include "formats/caliper/scan.h"
#include "formats/common/sources.h"
#include "io/path.h"

typedef struct {
    rf_sources sources;
    rf_caliper_segment *segments; /* of all files, by rank, thread and offset */
    size_t segment_count;
    size_t *first_segments;  /* by location; then the count */
    rf_strings region_names; /* numbered like the trace's regions */

    size_t open_file; /* the one whose definitions the stream has, or SIZE_MAX */
    rf_caliper_stream stream;
    uint32_t *regions; /* by the stream's node */
    rf_caliper_decoder decoder;
} reader;

static void close_reader(void *state)
{
    reader *self = state;

    free(self->segments);
    free(self->first_segments);
    rf_strings_release(&self->region_names);
    rf_caliper_stream_close(&self->stream);
    free(self->regions);
    free(self);
}

static bool open_file(reader *self, size_t file, size_t region_count, rf_error *error)
{
    rf_caliper_stream *stream = &self->stream;

    if (file == self->open_file) {
        return true;
    }
    self->open_file = SIZE_MAX;
    rf_caliper_stream_close(stream);
    if (!rf_caliper_stream_open(stream, self->sources.items[file].path, error)) {
        return false;
    }
    rf_caliper_stream_read_definitions(stream);
    free(self->regions);
    self->regions = rf_allocate_ids(stream->node_count);
    for (size_t node = 0; node < stream->node_count; node++) {
        if (rf_caliper_scan_region_attribute(stream, node)) {
            uint32_t region = rf_strings_add_name(&self->region_names, stream->nodes[node].value);

            self->regions[node] = region < region_count ? region : RF_NONE;
        }
    }
    self->open_file = file;
    return true;
}

static bool read_location(rf_trace *trace, size_t number, rf_event_sink sink, rf_error *error)
{
    reader *self = trace->reader;
    rf_trace_location *location = &trace->locations[number];
    const rf_caliper_segment *segment = &self->segments[self->first_segments[number]];
    const rf_caliper_segment *end = &self->segments[self->first_segments[number + 1]];
    rf_caliper_decoder *decoder = &self->decoder;

    if (!open_file(self, segment->file, trace->regions.count, error)) {
        return false;
    }
    location->complete = segment->is_whole;
    if (location->thread == 0 && location->metadata.count == 0) {
        rf_caliper_stream_copy_globals(&self->stream, &location->metadata, &trace->strings);
    }
    *decoder = (rf_caliper_decoder){.trace = trace,
                                    .regions = self->regions,
                                    .rank = location->rank,
                                    .start_time = segment->start_time,
                                    .last_entered = RF_NONE};
    rf_batch_start(&decoder->batch, trace, sink, error);
    for (; segment < end; segment++) {
        rf_caliper_stream_seek(&self->stream, segment->offset);
        while (decoder->batch.ok && self->stream.lines.input.offset < segment->end &&
               rf_caliper_stream_next(&self->stream)) {
            rf_caliper_decode(decoder, &self->stream);
        }
    }
    return rf_batch_finish(&decoder->batch) && rf_stop_may_continue(error);
}

static int compare_segments(const void *first, const void *second)
{
    const rf_caliper_segment *a = first;
    const rf_caliper_segment *b = second;

    if (a->rank != b->rank) {
        return RF_COMPARE(a->rank, b->rank);
    }
    if (a->file != b->file) {
        return RF_COMPARE(a->file, b->file);
    }
    return a->thread != b->thread ? RF_COMPARE(a->thread, b->thread)
                                  : RF_COMPARE(a->offset, b->offset);
}

/* Collective. */
static void scan_files(const rf_context *context, reader *self, rf_trace *trace)
{
    rf_partition own = rf_sources_scatter(context->comm, self->sources);
    rf_buffer packed = {0};

    for (size_t file = own.first; file < own.end; file++) {
        rf_caliper_scan(self->sources, file, trace, &packed);
        rf_progress(context->log, (double)(file + 1 - own.first), (double)(own.end - own.first));
    }
    rf_comm_allgather(context->comm, &packed);
    self->segments = (rf_caliper_segment *)packed.data;
    self->segment_count = packed.length / sizeof *self->segments;
    rf_sort(self->segments, self->segment_count, sizeof *self->segments, compare_segments);
    free(rf_unify_regions(context->comm, &trace->regions));
    for (size_t i = 0; i < trace->regions.count; i++) {
        rf_strings_add(&self->region_names, rf_span_of(trace->regions.items[i].name));
    }
}

/* Caliper gives its files random names, so a second run does not replace those of the first. */
static bool check_one_run(const reader *self, rf_error *error)
{
    for (size_t i = 1; i < self->segment_count; i++) {
        const rf_caliper_segment *segment = &self->segments[i];

        if (segment->rank == segment[-1].rank && segment->file != segment[-1].file) {
            return rf_fail(error,
                           "%s and %s are both traces of rank %d; name the files of one run, and "
                           "let Caliper's mpi service record the ranks",
                           self->sources.items[segment[-1].file].path,
                           self->sources.items[segment->file].path, segment->rank);
        }
    }
    return true;
}

/* A file that does not say when its process started is taken to start with the earliest. */
static void settle_start_times(rf_log *log, reader *self, rf_trace *trace)
{
    const rf_caliper_segment *unknown = NULL;
    uint64_t earliest = UINT64_MAX;

    for (size_t i = 0; i < self->segment_count; i++) {
        if (self->segments[i].start_time > 0) {
            earliest = RF_MIN(earliest, self->segments[i].start_time);
        }
    }
    for (size_t i = 0; i < self->segment_count; i++) {
        rf_caliper_segment *segment = &self->segments[i];

        if (segment->start_time == 0) {
            segment->start_time = earliest == UINT64_MAX ? 0 : earliest;
            unknown = unknown ? unknown : segment;
        }
        uint64_t first = segment->start_time + segment->first_time;

        trace->start_time = i == 0 ? first : RF_MIN(trace->start_time, first);
    }
    if (unknown && self->segments->rank != self->segments[self->segment_count - 1].rank) {
        rf_warn(log,
                "%s: does not say when its process started (Caliper 2.14 and later do, on the last "
                "line), so waits between ranks may be wrong",
                self->sources.items[unknown->file].path);
    }
}

static void add_locations(const rf_comm *comm, reader *self, rf_trace *trace)
{
    uint64_t *weights = rf_allocate_zeroed(self->segment_count, sizeof *weights);

    trace->locations = rf_allocate(self->segment_count, sizeof *trace->locations);
    self->first_segments = rf_allocate(self->segment_count + 1, sizeof *self->first_segments);
    for (size_t i = 0; i < self->segment_count; i++) {
        const rf_caliper_segment *segment = &self->segments[i];

        if (i == 0 || segment->rank != segment[-1].rank || segment->thread != segment[-1].thread) {
            self->first_segments[trace->location_count] = i;
            trace->locations[trace->location_count++] = (rf_trace_location){
                .rank = segment->rank,
                .thread = segment->thread,
                .kind = rf_location_kind_of_thread(segment->thread),
                .source = self->sources.items[segment->file].path,
                .host = "",
                .name = "",
            };
        }
        trace->locations[trace->location_count - 1].bytes += segment->end - segment->offset;
        weights[trace->location_count - 1] += segment->end - segment->offset;
    }
    self->first_segments[trace->location_count] = self->segment_count;
    rf_partition own = rf_partition_by_weight(comm, weights, trace->location_count);

    trace->own_first = own.first;
    trace->own_end = own.end;
    free(weights);
}

/* Returns the size of the world. */
static size_t add_world(const reader *self, rf_trace *trace)
{
    int64_t size = 0;

    for (size_t i = 0; i < self->segment_count; i++) {
        const rf_caliper_segment *segment = &self->segments[i];

        size = RF_MAX(size, (int64_t)segment->rank + 1);
        size = RF_MAX(size, segment->world_size <= RF_MAX_RANKS ? segment->world_size : 0);
    }
    rf_communicator *world =
        rf_trace_add_communicator(trace, "MPI_COMM_WORLD", RF_COMMUNICATOR_INTRA, (size_t)size);

    for (int32_t rank = 0; rank < size; rank++) {
        world->members[rank] = rank;
    }
    return (size_t)size;
}

/* Where the user named the files, or most ranks have none, only some were meant to be read. */
static void report_missing_ranks(const reader *self, size_t size, rf_trace *trace)
{
    const rf_source *first = self->sources.items;

    for (int32_t rank = 0;
         first->was_listed && size <= 2 * self->sources.count && rank < (int32_t)size; rank++) {
        if (rf_trace_find_location(trace, rank, 0) == RF_NONE) {
            char *name = rf_text_format("(rank %d)", rank);
            char *path = rf_path_beside(first->path, name);

            rf_inputs_add(&trace->inputs,
                          (rf_input){path, first->format->name, -1, RF_INPUT_MISSING,
                                     "the run had this rank, but no file has its events"});
            free(name);
            free(path);
        }
    }
}

bool rf_caliper_trace_open(const rf_context *context, rf_sources sources, rf_trace *trace,
                           rf_error *error)
{
    reader *self = rf_allocate_zeroed(1, sizeof *self);

    self->sources = sources;
    self->open_file = SIZE_MAX;
    trace->reader = self;
    trace->read = read_location;
    trace->close = close_reader;
    trace->ticks_per_second = 1000000000;
    scan_files(context, self, trace);
    if (!check_one_run(self, error)) {
        return false;
    }
    settle_start_times(context->log, self, trace);
    add_locations(context->comm, self, trace);
    size_t size = add_world(self, trace);

    if (rf_comm_is_root(context->comm)) {
        report_missing_ranks(self, size, trace);
    }
    return true;
}
