/* A gzip file has a single member, since Java's reader can stop after the first of several. */
#include "parallel/joint_file.h"

#include "base/file.h"
#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

enum { LEVEL = 1, MEMORY_LEVEL = 8, LARGEST_STEP = 1 << 24, FLUSH_BYTES = 64 };

/* What a stretch of the content adds to the gzip trailer. */
typedef struct {
    uint64_t bytes;
    uLong checksum;
} tally;

struct rf_joint_file {
    const rf_comm *comm;
    rf_file file;
    uint64_t end; /* of the sections so far */
    rf_buffer pending;
    bool is_gzip;
    z_stream stream;
    tally own;   /* of the pending pieces */
    tally whole; /* on the first process */
    bool ok;
    rf_error error;
};

rf_joint_file *rf_joint_file_create(const rf_comm *comm, const char *path,
                                    rf_joint_encoding encoding)
{
    static const uint8_t gzip_header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xFF};
    rf_joint_file *file = rf_allocate_zeroed(1, sizeof *file);

    file->comm = comm;
    file->is_gzip = encoding != RF_JOINT_PLAIN;
    file->ok = rf_file_open_for_writing(&file->file, path, &file->error);
    if (file->is_gzip) {
        file->stream.zalloc = rf_allocate_for_zlib;
        deflateInit2(&file->stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                     encoding == RF_JOINT_GZIP_NUMBERS ? Z_RLE : Z_DEFAULT_STRATEGY);
        rf_buffer_append(&file->pending, gzip_header,
                         rf_comm_is_first(comm) ? sizeof gzip_header : 0);
    }
    return file;
}

/* Appends deflate blocks that end on a byte and refer to nothing before them. */
static void append_blocks(z_stream *stream, rf_span data, rf_buffer *out)
{
    deflateReset(stream);
    stream->next_in = (const Bytef *)data.start;
    stream->avail_in = (uInt)data.length;
    stream->avail_out = (uInt)deflateBound(stream, data.length) + FLUSH_BYTES;
    stream->next_out = rf_buffer_extend(out, stream->avail_out);
    deflate(stream, Z_SYNC_FLUSH);
    out->length -= stream->avail_out;
}

void rf_joint_file_add(rf_joint_file *file, rf_buffer *piece)
{
    if (!file->is_gzip) {
        rf_buffer_append(&file->pending, piece->data, piece->length);
    }
    for (size_t done = 0; file->is_gzip && done < piece->length; done += LARGEST_STEP) {
        rf_span step = {piece->data + done, RF_MIN(LARGEST_STEP, piece->length - done)};

        append_blocks(&file->stream, step, &file->pending);
        file->own.bytes += step.length;
        file->own.checksum = crc32_z(file->own.checksum, (const Bytef *)step.start, step.length);
    }
    piece->length = 0;
}

void rf_joint_file_add_shared(rf_joint_file *file, rf_buffer *piece)
{
    if (rf_comm_is_first(file->comm)) {
        rf_joint_file_add(file, piece);
    }
    piece->length = 0;
}

static void combine_tallies(rf_joint_file *file)
{
    rf_buffer all = {0};

    rf_buffer_append(&all, &file->own, sizeof file->own);
    rf_comm_gather(file->comm, &all);
    for (rf_span rest = rf_buffer_span(&all); rest.length > 0;) {
        tally next;

        rf_unpack(&rest, &next, sizeof next);
        file->whole.bytes += next.bytes;
        file->whole.checksum =
            crc32_combine(file->whole.checksum, next.checksum, (z_off_t)next.bytes);
    }
    file->own = (tally){0};
    rf_buffer_release(&all);
}

void rf_joint_file_end_section(rf_joint_file *file)
{
    uint64_t *offsets = rf_comm_offsets(file->comm, file->pending.length);
    uint64_t start = file->end + offsets[rf_comm_process(file->comm)];

    file->ok = file->ok && rf_file_write(&file->file, start, file->pending.data,
                                         file->pending.length, &file->error);
    file->end += offsets[rf_comm_size(file->comm)];
    file->pending.length = 0;
    combine_tallies(file);
    free(offsets);
}

static void append_gzip_ending(tally whole, rf_buffer *out)
{
    static const uint8_t empty_final_block[] = {0x03, 0x00};
    uint64_t trailer = whole.bytes << 32 | whole.checksum;

    rf_buffer_append(out, empty_final_block, sizeof empty_final_block);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        rf_buffer_append(out, &(uint8_t){(uint8_t)(trailer >> shift)}, 1);
    }
}

bool rf_joint_file_finish(rf_joint_file *file, rf_error *error)
{
    rf_joint_file_end_section(file);
    if (file->is_gzip) {
        if (rf_comm_is_first(file->comm)) {
            append_gzip_ending(file->whole, &file->pending);
        }
        rf_joint_file_end_section(file);
        deflateEnd(&file->stream);
    }
    bool ok = file->ok && rf_file_finish(&file->file, &file->error);

    if (!ok) {
        *error = file->error;
    }
    rf_file_close(&file->file);
    rf_buffer_release(&file->pending);
    free(file);
    return ok;
}
