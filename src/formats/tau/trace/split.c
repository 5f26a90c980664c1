#include "formats/tau/trace/split.h"

#include "base/memory.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"

enum { BLOCK_RECORDS = 1 << 17 };

void rf_tau_streams_add(rf_tau_streams *streams, rf_tau_stream stream)
{
    RF_RESERVE(streams->items, streams->capacity, streams->count + 1);
    streams->items[streams->count++] = stream;
}

typedef struct {
    rf_tau_streams streams;
    rf_map by_location;
} tally;

static rf_tau_stream *stream_in(tally *counts, int32_t rank, int32_t thread)
{
    uint32_t stream = rf_map_get(&counts->by_location, rf_location_key(rank, thread));

    if (stream == RF_NONE) {
        stream = (uint32_t)counts->streams.count;
        rf_tau_streams_add(
            &counts->streams,
            (rf_tau_stream){.rank = rank, .thread = thread, .first_time = UINT64_MAX});
        rf_map_put(&counts->by_location, rf_location_key(rank, thread), stream);
    }
    return &counts->streams.items[stream];
}

static inline void count_records(rf_tau_stream *stream, uint64_t records, uint64_t first_time,
                                 uint64_t last_time)
{
    stream->record_count += records;
    stream->first_time = RF_MIN(stream->first_time, first_time);
    stream->last_time = RF_MAX(stream->last_time, last_time);
}

static void pack_tally(const void *state, rf_buffer *out)
{
    const tally *counts = state;

    rf_buffer_append(out, counts->streams.items, counts->streams.count * sizeof(rf_tau_stream));
}

static void merge_tally(void *state, rf_span packed)
{
    while (packed.length > 0) {
        rf_tau_stream stream;

        rf_unpack(&packed, &stream, sizeof stream);
        count_records(stream_in(state, stream.rank, stream.thread), stream.record_count,
                      stream.first_time, stream.last_time);
    }
}

static bool count_share(const rf_tau_file *file, rf_partition share, tally *counts, rf_error *error)
{
    rf_tau_record *records = rf_allocate_pages((size_t)BLOCK_RECORDS * RF_TAU_LONGEST_RECORD);
    rf_file opened;
    bool ok = rf_file_open(&opened, file->path, error);

    for (uint64_t first = share.first; ok && first < share.end; first += BLOCK_RECORDS) {
        size_t count = RF_MIN(BLOCK_RECORDS, share.end - first);

        ok = rf_tau_read_records(&opened, file->layout, first, count, records, error);
        for (size_t i = 0; ok && i < count; i++) {
            count_records(stream_in(counts, records[i].node, records[i].thread), 1, records[i].time,
                          records[i].time);
        }
    }
    rf_file_close(&opened);
    free(records);
    return ok;
}

bool rf_tau_count_merged(const rf_comm *comm, const rf_tau_files *files, size_t file,
                         rf_tau_streams *streams, rf_error *error)
{
    const rf_tau_file *merged = &files->items[file];
    tally counts = {0};
    rf_buffer packed = {0};
    bool ok = count_share(merged, rf_partition_evenly(comm, merged->record_count), &counts, error);

    rf_comm_tree_reduce(comm, &counts, pack_tally, merge_tally);
    pack_tally(&counts, &packed);
    rf_comm_broadcast_buffer(comm, 0, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        rf_tau_stream stream;

        rf_unpack(&rest, &stream, sizeof stream);
        stream.file = file;
        rf_tau_streams_add(streams, stream);
    }
    rf_buffer_release(&packed);
    free(counts.streams.items);
    rf_map_release(&counts.by_location);
    return rf_comm_agree(comm, ok, error);
}

typedef struct {
    const rf_tau_streams *streams;
    rf_map by_location;
    size_t *owners;
    rf_partition own;
    uint64_t *written; /* by stream */
    size_t *ends;      /* by stream, within one round */
    rf_tau_record *sorted;
    size_t sorted_capacity;
} splitter;

static uint32_t stream_of(const splitter *self, const rf_tau_record *record)
{
    return rf_map_get(&self->by_location, rf_location_key(record->node, record->thread));
}

static bool post_records(const splitter *self, const rf_tau_file *file,
                         const rf_tau_record *records, size_t count, rf_alltoallv *alltoallv,
                         rf_error *error)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t stream = stream_of(self, &records[i]);

        if (stream == RF_NONE && file->has_stale_streams) {
            continue;
        }
        if (stream == RF_NONE) {
            return rf_fail(error, "%s: changed while it was read; wait until it is whole",
                           file->path);
        }
        rf_buffer_append(&alltoallv->to[self->owners[stream]], &records[i], sizeof *records);
    }
    return true;
}

/* A stable counting sort, then one write for each location. */
static bool store_records(splitter *self, rf_span arrived, const rf_file *scratch, rf_error *error)
{
    const rf_tau_record *records = (const rf_tau_record *)arrived.start;
    size_t count = arrived.length / sizeof *records;
    size_t start = 0;

    RF_RESERVE(self->sorted, self->sorted_capacity, count);
    memset(self->ends + self->own.first, 0, (self->own.end - self->own.first) * sizeof *self->ends);
    for (size_t i = 0; i < count; i++) {
        self->ends[stream_of(self, &records[i])]++;
    }
    for (size_t stream = self->own.first; stream < self->own.end; stream++) {
        start += self->ends[stream];
        self->ends[stream] = start - self->ends[stream];
    }
    for (size_t i = 0; i < count; i++) {
        self->sorted[self->ends[stream_of(self, &records[i])]++] = records[i];
    }
    start = 0;
    for (size_t stream = self->own.first; stream < self->own.end; start = self->ends[stream++]) {
        uint64_t position = self->streams->items[stream].first_record + self->written[stream];
        size_t length = self->ends[stream] - start;

        if (!rf_file_write(scratch, position * sizeof *records, self->sorted + start,
                           length * sizeof *records, error)) {
            return false;
        }
        self->written[stream] += length;
    }
    return true;
}

static bool run_rounds(const rf_comm *comm, splitter *self, const rf_tau_file *file,
                       const rf_file *scratch, rf_error *error)
{
    rf_tau_record *records = rf_allocate_pages((size_t)BLOCK_RECORDS * RF_TAU_LONGEST_RECORD);
    uint64_t round_records = BLOCK_RECORDS * rf_comm_size(comm);
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    rf_file opened;
    bool ok = rf_comm_agree(comm, rf_file_open(&opened, file->path, error), error);

    for (uint64_t done = 0; ok && done < file->record_count; done += round_records) {
        uint64_t first = RF_MIN(done + BLOCK_RECORDS * rf_comm_process(comm), file->record_count);
        size_t count = RF_MIN(BLOCK_RECORDS, file->record_count - first);

        ok = rf_tau_read_records(&opened, file->layout, first, count, records, error) &&
             post_records(self, file, records, count, &alltoallv, error);
        rf_span arrived = rf_alltoallv_exchange(&alltoallv);

        ok = rf_comm_agree(comm, ok && store_records(self, arrived, scratch, error), error);
    }
    rf_file_close(&opened);
    rf_alltoallv_release(&alltoallv);
    free(records);
    return ok;
}

bool rf_tau_split_merged(const rf_comm *comm, const rf_tau_file *file,
                         const rf_tau_streams *streams, const uint64_t *bounds,
                         const rf_file *scratch, rf_error *error)
{
    size_t process = rf_comm_process(comm);
    splitter self = {
        .streams = streams,
        .owners = rf_allocate(streams->count, sizeof *self.owners),
        .own = {bounds[process], bounds[process + 1]},
        .written = rf_allocate_zeroed(streams->count, sizeof *self.written),
        .ends = rf_allocate_zeroed(streams->count, sizeof *self.ends),
    };

    for (uint32_t i = 0; i < streams->count; i++) {
        rf_map_put(&self.by_location,
                   rf_location_key(streams->items[i].rank, streams->items[i].thread), i);
        self.owners[i] = rf_partition_owner(bounds, rf_comm_size(comm), i);
    }
    bool ok = run_rounds(comm, &self, file, scratch, error);

    rf_map_release(&self.by_location);
    free(self.owners);
    free(self.written);
    free(self.ends);
    free(self.sorted);
    return ok;
}
