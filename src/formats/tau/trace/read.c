#include "formats/tau/trace/tau_trace.h"

#include "analysis/unify/unify.h"
#include "base/memory.h"
#include "base/sort.h"
#include "comm/partition.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/trace/decode.h"
#include "formats/tau/trace/split.h"
#include "formats/tau/trace/stale_files.h"
#include "formats/tau/trace/write.h"

/* Fits the second-level cache, and is a whole number of pages in either layout. */
enum { RECORDS_PER_READ = 4096 };

/* Reading a rank's .edf file takes about as long as this many records. */
enum { RECORDS_PER_OPEN = 2000 };

typedef struct {
    rf_tau_files files;
    rf_tau_streams streams; /* numbered like the trace's locations */
    rf_file scratch;        /* this process's part of the merged files */

    rf_strings edf_paths;      /* of this process's locations */
    rf_tau_meanings *meanings; /* numbered like those paths */
    uint32_t flush_region;

    rf_tau_record *records;
    rf_tau_decoder decoder;
} reader;

static void close_reader(void *state)
{
    reader *self = state;

    for (size_t i = 0; i < self->edf_paths.count; i++) {
        rf_tau_meanings_release(&self->meanings[i]);
    }
    free(self->meanings);
    rf_strings_release(&self->edf_paths);
    rf_tau_files_release(&self->files);
    free(self->streams.items);
    rf_file_close(&self->scratch);
    free(self->records);
    rf_tau_decoder_release(&self->decoder);
    free(self);
}

static bool decode_stream(reader *self, const rf_tau_stream *stream, rf_error *damage)
{
    const rf_tau_file *file = &self->files.items[stream->file];
    rf_tau_layout layout = file->is_merged ? RF_TAU_NATIVE_LAYOUT : file->layout;
    rf_file own = {0};
    bool ok = file->is_merged || rf_file_open(&own, file->path, damage);

    for (uint64_t done = 0; ok && self->decoder.batch.ok && done < stream->record_count;
         done += RECORDS_PER_READ) {
        size_t count = RF_MIN(RECORDS_PER_READ, stream->record_count - done);

        ok = rf_tau_read_records(file->is_merged ? &self->scratch : &own, layout,
                                 stream->first_record + done, count, self->records, damage);
        rf_tau_decode(&self->decoder, self->records, ok ? count : 0);
    }
    rf_file_close(&own);
    return ok;
}

static bool check_whole(const rf_tau_decoder *decoder, const rf_tau_file *file, rf_error *damage)
{
    if (!decoder->has_ended) {
        return rf_fail(damage, "%s without TAU's closing records, as after a kill; kept all before",
                       file->is_merged ? "some ranks end" : "ends");
    }
    if (decoder->foreign_records > 0) {
        return rf_fail(damage, "skipped %llu records of other ranks; name a merged trace tau.trc",
                       (unsigned long long)decoder->foreign_records);
    }
    if (decoder->undefined_records > 0 && decoder->meanings->is_whole) {
        return rf_fail(damage, "skipped records that %s does not define", file->edf_path);
    }
    return true;
}

/* A trace holds its metadata among the events, so only reading them shows a GPU stream. */
static void find_kind(rf_trace *trace, rf_trace_location *location)
{
    char *name = rf_tau_location_gpu_name(location->thread, &location->metadata);

    if (name) {
        location->kind = RF_LOCATION_GPU;
        location->name = rf_strings_keep_text(&trace->strings, name);
    }
    free(name);
}

static bool read_location(rf_trace *trace, size_t number, rf_event_sink sink, rf_error *error)
{
    reader *self = trace->reader;
    const rf_tau_stream *stream = &self->streams.items[number];
    const rf_tau_file *file = &self->files.items[stream->file];
    rf_trace_location *location = &trace->locations[number];
    rf_error damage;

    if (stream->record_count == 0) {
        location->complete = false;
        return true;
    }
    const rf_tau_meanings *meanings =
        &self->meanings[rf_strings_find(&self->edf_paths, rf_span_of(file->edf_path))];

    rf_batch_start(&self->decoder.batch, trace, sink, error);
    self->decoder.batch.without_counts = self->flush_region;
    rf_tau_decoder_start(&self->decoder, meanings, location);
    bool is_whole =
        decode_stream(self, stream, &damage) && check_whole(&self->decoder, file, &damage);

    if (!rf_tau_decoder_finish(&self->decoder)) {
        return false;
    }
    find_kind(trace, location);
    trace->addressed_ranks = self->decoder.addressed_ranks;
    if (!is_whole) {
        rf_tau_file_report(file, RF_INPUT_CUT, damage.message, &trace->inputs);
    }
    location->complete = is_whole && self->decoder.undefined_records == 0;
    return true;
}

static int compare_streams(const void *first, const void *second)
{
    const rf_tau_stream *a = first;
    const rf_tau_stream *b = second;
    int order =
        RF_COMPARE(rf_location_key(a->rank, a->thread), rf_location_key(b->rank, b->thread));

    return order != 0 ? order : RF_COMPARE(a->file, b->file);
}

/* Collective. */
static bool find_streams(const rf_comm *comm, reader *self, rf_error *error)
{
    const rf_tau_file *files = self->files.items;

    for (size_t i = 0; i < self->files.count; i++) {
        if (!files[i].is_merged) {
            rf_tau_streams_add(&self->streams, (rf_tau_stream){files[i].rank, files[i].thread,
                                                               files[i].record_count, i, 0});
        } else if (files[i].record_count > 0 &&
                   !rf_tau_count_merged(comm, &self->files, i, &self->streams, error)) {
            return false;
        }
    }
    rf_tau_stream *streams = self->streams.items;

    rf_sort(streams, self->streams.count, sizeof *streams, compare_streams);
    for (size_t i = 1; i < self->streams.count; i++) {
        if (streams[i].rank == streams[i - 1].rank && streams[i].thread == streams[i - 1].thread) {
            return rf_inputs_fail_same_metric(error, files[streams[i - 1].file].path,
                                              files[streams[i].file].path, RF_TIME);
        }
    }
    return true;
}

/* Returns which process owns which locations. */
static uint64_t *add_locations(const rf_comm *comm, const reader *self, rf_trace *trace)
{
    size_t count = self->streams.count;
    uint64_t *weights = rf_allocate(count, sizeof *weights);

    trace->locations = rf_allocate(count, sizeof *trace->locations);
    trace->location_count = count;
    trace->start_time = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const rf_tau_stream *stream = &self->streams.items[i];
        const rf_tau_file *file = &self->files.items[stream->file];

        trace->locations[i] = (rf_trace_location){
            .rank = stream->rank,
            .thread = stream->thread,
            .kind = rf_location_kind_of_thread(stream->thread),
            .bytes = stream->record_count * file->layout.record_bytes,
            .source = file->path,
            .host = "",
            .name = "",
        };
        weights[i] = stream->record_count + RECORDS_PER_OPEN;
        if (stream->record_count > 0) {
            trace->start_time = RF_MIN(trace->start_time, file->first_time);
        }
    }
    uint64_t *bounds = rf_partition_bounds(weights, count, rf_comm_size(comm));

    trace->own_first = bounds[rf_comm_process(comm)];
    trace->own_end = bounds[rf_comm_process(comm) + 1];
    free(weights);
    return bounds;
}

/* Collective. */
static bool split_merged_files(const rf_comm *comm, reader *self, const rf_trace *trace,
                               const uint64_t *bounds, rf_error *error)
{
    uint64_t scratch_records = 0;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_tau_stream *stream = &self->streams.items[i];

        if (self->files.items[stream->file].is_merged) {
            stream->first_record = scratch_records;
            scratch_records += stream->record_count;
        }
    }
    bool ok = scratch_records == 0 || rf_file_open_scratch(&self->scratch, error);

    ok = rf_comm_agree(comm, ok, error);
    for (size_t i = 0; ok && i < self->files.count; i++) {
        const rf_tau_file *file = &self->files.items[i];

        if (file->is_merged && file->record_count > 0) {
            ok = rf_tau_split_merged(comm, file, &self->streams, bounds, &self->scratch, error);
        }
    }
    return ok;
}

static rf_tau_meanings load_meanings(const rf_tau_file *file, rf_edf *edf, rf_trace *trace)
{
    rf_error damage = {0};
    rf_input_state state = rf_edf_load(edf, file->edf_path, &damage);
    rf_tau_meanings meanings = rf_tau_meanings_define(edf, file->is_merged, trace);
    int64_t bytes = state == RF_INPUT_MISSING ? -1 : (int64_t)edf->content.bytes.length;

    rf_inputs_add(&trace->inputs, (rf_input){file->edf_path, rf_format_tau_trace.name, bytes, state,
                                             damage.message});
    meanings.is_whole = state == RF_INPUT_OK;
    return meanings;
}

/* Collective. */
static void define_events(const rf_comm *comm, reader *self, rf_trace *trace)
{
    rf_edf edf = {0};

    self->meanings = rf_allocate_zeroed(trace->own_end - trace->own_first, sizeof *self->meanings);
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_tau_file *file = &self->files.items[self->streams.items[i].file];
        size_t known = self->edf_paths.count;
        uint32_t id = rf_strings_add(&self->edf_paths, rf_span_of(file->edf_path));

        if (id == known) {
            self->meanings[id] = load_meanings(file, &edf, trace);
        }
        if (!file->is_merged) {
            trace->locations[i].host = rf_metadata_get(&self->meanings[id].settings, "Hostname");
        }
    }
    rf_edf_release(&edf);

    uint32_t *new_regions = rf_unify_regions(comm, &trace->regions);
    uint32_t *new_counters = rf_unify_metrics(comm, &trace->counters);

    for (size_t i = 0; i < self->edf_paths.count; i++) {
        rf_tau_meanings_renumber(&self->meanings[i], new_regions, new_counters);
    }
    self->flush_region = rf_regions_find(&trace->regions, RF_TAU_FLUSH);
    free(new_regions);
    free(new_counters);
}

static void add_world(rf_trace *trace)
{
    size_t count = trace->location_count;
    size_t size = count > 0 ? (size_t)trace->locations[count - 1].rank + 1 : 0;
    rf_communicator *world =
        rf_trace_add_communicator(trace, "MPI_COMM_WORLD", RF_COMMUNICATOR_INTRA, size);

    for (size_t rank = 0; rank < size; rank++) {
        world->members[rank] = (int32_t)rank;
    }
}

static bool open_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                       rf_error *error)
{
    reader *self = rf_allocate_zeroed(1, sizeof *self);

    trace->reader = self;
    trace->read = read_location;
    trace->close = close_reader;
    trace->ticks_per_second = 1000000;
    self->records = rf_allocate_pages((size_t)RECORDS_PER_READ * RF_TAU_LONGEST_RECORD);
    self->files = rf_tau_files_scan(context, sources, &trace->inputs);
    if (!find_streams(context->comm, self, error)) {
        return false;
    }
    rf_tau_stale_streams_drop(context->log, &self->files, &self->streams, &trace->inputs);
    uint64_t *bounds = add_locations(context->comm, self, trace);
    bool ok = split_merged_files(context->comm, self, trace, bounds, error);

    free(bounds);
    if (ok) {
        define_events(context->comm, self, trace);
        add_world(trace);
        self->decoder.unwrapper = rf_tau_unwrapper_create(trace);
    }
    if (self->decoder.unwrapper.ranks) {
        rf_note(context->log, "TAU's records wrap ranks at 65,536, so a message that could have "
                              "several peers has peer -1; TAU_COMM_MATRIX=1 records each receiver");
    }
    return ok;
}

const rf_format rf_format_tau_trace = {
    .name = "tau-trace",
    .description = "TAU traces: tautrace.N.C.T.trc with events.N.edf, or tau.trc with tau.edf",
    .claim_name = rf_tau_claim_name,
    .probe = rf_tau_probe,
    .open_trace = open_trace,
    .output_kind = RF_OUTPUT_DIRECTORY,
    .write_trace = rf_tau_write_trace,
    .holds_steps_back = true,
};
