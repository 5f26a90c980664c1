#include "formats/summary/chunk_writer.h"

#include "base/memory.h"
#include "comm/alltoallv.h"
#include "formats/summary/checksum.h"

#include <assert.h>

/* So that what a process sends at once stays in the cache until it is written. */
enum { CHUNKS_PER_ROUND = 4 };

void rf_chunk_writer_release(rf_chunk_writer *writer)
{
    rf_chunk_encoder_release(&writer->encoder);
    rf_buffer_release(&writer->values);
    rf_buffer_release(&writer->spilled);
    rf_buffer_release(&writer->packed);
    rf_buffer_release(&writer->checksums);
}

static uint64_t first_chunk_start(const rf_chunk_layout *shape, size_t process)
{
    assert(shape->chunk_length > 0);
    uint64_t chunks_before =
        (shape->offsets[process] + shape->chunk_length - 1) / shape->chunk_length;

    return chunks_before * shape->chunk_length;
}

/* A process's first values, up to a chunk's end, belong to the chunk of an earlier one. */
static size_t head_bytes(const rf_chunk_layout *shape, size_t process)
{
    uint64_t end = RF_MIN(first_chunk_start(shape, process), shape->offsets[process + 1]);

    return (end - shape->offsets[process]) * shape->value_bytes;
}

static size_t owner_of_head(const rf_chunk_layout *shape, size_t process, size_t size)
{
    return rf_partition_owner(shape->offsets, size,
                              first_chunk_start(shape, process) - shape->chunk_length);
}

/* Takes this process's values from position `start` to that of the next chunk. */
static void fetch_values(rf_chunk_writer *writer, const rf_chunk_layout *shape, size_t plane,
                         uint64_t start)
{
    const uint64_t *own = shape->offsets + rf_comm_process(writer->comm);
    uint64_t end = RF_MIN((start / shape->chunk_length + 1) * shape->chunk_length, own[1]);

    writer->values.length = 0;
    shape->array->fill(shape->array->source, plane, (rf_partition){start - own[0], end - own[0]},
                       rf_buffer_extend(&writer->values, (end - start) * shape->value_bytes));
}

static void exchange_heads(rf_chunk_writer *writer, const rf_chunk_layout *shape, size_t plane)
{
    size_t size = rf_comm_size(writer->comm);
    size_t process = rf_comm_process(writer->comm);
    rf_span *outgoing = rf_allocate_zeroed(size, sizeof *outgoing);
    uint64_t *arriving = rf_allocate_zeroed(size, sizeof *arriving);

    if (head_bytes(shape, process) > 0) {
        fetch_values(writer, shape, plane, shape->offsets[process]);
        outgoing[owner_of_head(shape, process, size)] = rf_buffer_span(&writer->values);
    }
    for (size_t later = process + 1; later < size; later++) {
        if (head_bytes(shape, later) > 0 && owner_of_head(shape, later, size) == process) {
            arriving[later] = head_bytes(shape, later);
        }
    }
    rf_alltoallv_known(writer->comm, outgoing, arriving, &writer->spilled);
    free(outgoing);
    free(arriving);
}

static uint64_t plane_length(const rf_chunk_layout *shape)
{
    return shape->lengths[shape->array->axis_count - 1];
}

static uint64_t chunks_per_plane(const rf_chunk_layout *shape)
{
    assert(shape->chunk_length > 0);
    return (plane_length(shape) + shape->chunk_length - 1) / shape->chunk_length;
}

/* Empties `packed`, which holds the position, checksum and length of each chunk before it. */
static void store_chunks(rf_chunk_writer *writer, const rf_chunk_layout *shape, size_t plane)
{
    size_t last_axis = shape->array->axis_count - 1;
    hsize_t start[3] = {plane, 0, 0};

    if (last_axis == 2) {
        assert(shape->lengths[1] > 0);
        start[0] = plane / shape->lengths[1];
        start[1] = plane % shape->lengths[1];
    }
    for (rf_span rest = rf_buffer_span(&writer->packed); rest.length > 0;) {
        start[last_axis] = rf_unpack_size(&rest);
        size_t number = plane * chunks_per_plane(shape) + start[last_axis] / shape->chunk_length;

        rf_unpack(&rest, writer->checksums.data + number * sizeof(uint32_t), sizeof(uint32_t));
        size_t length = rf_unpack_size(&rest);

        if (length > 0) {
            rf_h5_file_write_chunk(writer->file, shape->dataset, start,
                                   (rf_span){rest.start, length});
        }
        rest = rf_span_between(rest.start + length, rf_span_end(rest));
    }
    writer->packed.length = 0;
}

/* The last chunk is completed with what later processes hold, and then with zeros. */
static void complete_chunk(rf_chunk_writer *writer, size_t bytes)
{
    if (writer->values.length < bytes) {
        rf_buffer_append(&writer->values, writer->spilled.data, writer->spilled.length);
        size_t padding = bytes - writer->values.length;

        memset(rf_buffer_extend(&writer->values, padding), 0, padding);
    }
}

static void encode_chunk(rf_chunk_writer *writer, const rf_chunk_layout *shape, uint64_t start)
{
    rf_buffer *packed = &writer->packed;
    size_t count = RF_MIN(shape->chunk_length, plane_length(shape) - start);
    uint32_t checksum = rf_checksum_numbers(writer->values.data, count * shape->value_bytes);

    rf_pack_size(packed, start);
    rf_buffer_append(packed, &checksum, sizeof checksum);
    rf_pack_size(packed, 0);
    size_t before = packed->length;

    rf_chunk_encode(&writer->encoder, writer->values.data, shape->chunk_length, shape->value_bytes,
                    shape->array->type == RF_H5_REAL, packed);
    size_t length = packed->length - before;

    memcpy(packed->data + before - sizeof length, &length, sizeof length);
}

static uint64_t chunk_count(const rf_chunk_layout *shape, size_t process)
{
    return (first_chunk_start(shape, process + 1) - first_chunk_start(shape, process)) /
           shape->chunk_length;
}

/* Appends up to a round of this process's chunks, from its `first` on. */
static void encode_round(rf_chunk_writer *writer, const rf_chunk_layout *shape, size_t plane,
                         uint64_t first)
{
    size_t process = rf_comm_process(writer->comm);
    uint64_t end = RF_MIN(first + CHUNKS_PER_ROUND, chunk_count(shape, process));

    for (uint64_t chunk = first; chunk < end; chunk++) {
        uint64_t start = first_chunk_start(shape, process) + chunk * shape->chunk_length;

        fetch_values(writer, shape, plane, start);
        complete_chunk(writer, shape->chunk_length * shape->value_bytes);
        encode_chunk(writer, shape, start);
    }
}

/* On the first process. Returns whether any process has chunks left. */
static bool store_round(rf_chunk_writer *writer, const rf_chunk_layout *shape, size_t plane,
                        uint64_t first)
{
    bool has_more = false;

    for (size_t process = 0; process < rf_comm_size(writer->comm); process++) {
        if (process > 0 && first < chunk_count(shape, process)) {
            rf_comm_receive(writer->comm, process, &writer->packed);
        }
        store_chunks(writer, shape, plane);
        has_more |= first + CHUNKS_PER_ROUND < chunk_count(shape, process);
    }
    return has_more;
}

static void write_plane(rf_chunk_writer *writer, const rf_chunk_layout *shape, size_t plane)
{
    size_t process = rf_comm_process(writer->comm);
    bool has_more = process == 0 || chunk_count(shape, process) > 0;

    exchange_heads(writer, shape, plane);
    for (uint64_t first = 0; has_more; first += CHUNKS_PER_ROUND) {
        writer->packed.length = 0;
        encode_round(writer, shape, plane, first);
        if (process == 0) {
            has_more = store_round(writer, shape, plane, first);
        } else {
            rf_comm_send(writer->comm, 0, rf_buffer_span(&writer->packed));
            has_more = first + CHUNKS_PER_ROUND < chunk_count(shape, process);
        }
    }
}

void rf_chunk_writer_write(rf_chunk_writer *writer, const rf_chunk_layout *shape,
                           size_t plane_count)
{
    size_t count = rf_comm_is_root(writer->comm) ? plane_count * chunks_per_plane(shape) : 0;

    writer->checksums.length = 0;
    rf_buffer_extend(&writer->checksums, count * sizeof(uint32_t));
    for (size_t plane = 0; plane < plane_count; plane++) {
        write_plane(writer, shape, plane);
    }
    rf_h5_file_set_checksums(writer->file, shape->dataset, writer->checksums.data, count);
}
