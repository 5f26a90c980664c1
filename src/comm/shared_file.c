/* A gzip file has a single member, since Java's reader can stop after the first of several. */
#include "comm/shared_file.h"

#include "base/memory.h"
#include "base/stop.h"
#include "io/file.h"
#include "io/path.h"
#include "io/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define ZLIB_CONST
#include <zlib.h>

enum { LEVEL = 1, MEMORY_LEVEL = 8, LARGEST_STEP = 1 << 24, FLUSH_BYTES = 64 };
enum { PENDING_BYTES = 1 << 21 };

/* What a range of the content adds to the gzip trailer. */
typedef struct {
    uint64_t bytes;
    uLong checksum;
} tally;

struct rf_shared_file {
    const rf_comm *comm;
    rf_file file;
    const char *path;
    bool locks_ranges;
    uint64_t end; /* of the sections so far */

    /*
     * This process's part of the section: the bytes that have left memory, then those that are
     * pending. The first process knows its place, and writes there. The others use the spool.
     */
    uint64_t spilled;
    rf_buffer pending;
    rf_file spool;

    bool is_gzip;
    z_stream stream;
    tally own;   /* of the pending pieces */
    tally whole; /* on the first process */
    bool ok;
    rf_error error;
};

rf_shared_file *rf_shared_file_create(const rf_comm *comm, const char *path,
                                      rf_shared_file_encoding encoding)
{
    static const uint8_t gzip_header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xFF};
    rf_shared_file *file = rf_allocate_zeroed(1, sizeof *file);

    file->comm = comm;
    file->path = path;
    file->locks_ranges = rf_comm_size(comm) > 1;
    file->is_gzip = encoding != RF_SHARED_FILE_PLAIN;
    file->ok = rf_file_open_for_writing(&file->file, path, &file->error);
    if (file->is_gzip) {
        file->stream.zalloc = rf_allocate_for_zlib;
        deflateInit2(&file->stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                     encoding == RF_SHARED_FILE_GZIP_NUMBERS ? Z_RLE : Z_DEFAULT_STRATEGY);
        rf_buffer_append(&file->pending, gzip_header,
                         rf_comm_is_root(comm) ? sizeof gzip_header : 0);
    }
    return file;
}

bool rf_shared_file_is_sound(rf_shared_file *file, rf_error *error)
{
    file->ok = file->ok && rf_stop_may_continue(&file->error);
    if (!file->ok && error != &file->error) {
        *error = file->error;
    }
    return file->ok;
}

static bool set_lock(const rf_shared_file *file, short type, uint64_t offset, size_t bytes)
{
    struct flock range = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)offset, .l_len = (off_t)bytes};

    return fcntl(file->file.descriptor, F_SETLK, &range) == 0;
}

/* Lustre can be mounted without locks, and needs none. NFS needs its other remedy instead. */
static bool do_without_locks(rf_shared_file *file)
{
    file->locks_ranges = false;
    if (errno == ENOSYS || errno == EOPNOTSUPP) {
        return true;
    }
    int descriptor = open(file->path, O_RDWR | O_DSYNC | O_CLOEXEC);
    bool ok = descriptor >= 0 ? rf_file_finish(&file->file, &file->error)
                              : rf_fail_system(&file->error, file->path, "write");

    if (descriptor >= 0) {
        file->file = (rf_file){rf_text_copy(file->path), descriptor};
    }
    return ok;
}

/*
 * Linux's NFS client sends whole pages, with its own stale view of other processes' bytes, unless
 * the range is locked or the file has O_DSYNC. Unlocking sends the range.
 */
static void write_range(rf_shared_file *file, uint64_t offset, const void *data, size_t bytes)
{
    if (bytes == 0 || !rf_shared_file_is_sound(file, &file->error)) {
        return;
    }
    if (file->locks_ranges && !set_lock(file, F_WRLCK, offset, bytes)) {
        file->ok = do_without_locks(file);
    }
    file->ok = file->ok && rf_file_write(&file->file, offset, data, bytes, &file->error);
    if (file->locks_ranges && !set_lock(file, F_UNLCK, offset, bytes) && file->ok) {
        file->ok = rf_fail_system(&file->error, file->path, "write");
    }
}

bool rf_shared_file_reserve(rf_shared_file *file, uint64_t offset, uint64_t bytes, rf_error *error)
{
    file->ok = file->ok && rf_file_reserve(&file->file, offset, bytes, &file->error);
    return rf_shared_file_is_sound(file, error);
}

bool rf_shared_file_write_at(rf_shared_file *file, uint64_t offset, const void *data, size_t bytes,
                             rf_error *error)
{
    write_range(file, offset, data, bytes);
    return rf_shared_file_is_sound(file, error);
}

/* It lies beside the output, where there must be room anyway, and has no name once it is open. */
static bool open_spool(rf_shared_file *file)
{
    char *prefix = rf_path_beside(file->path, ".rankfold-spool-");
    char *name = rf_tempfile_create(prefix, S_IRUSR | S_IWUSR);
    int descriptor = name ? open(name, O_RDWR | O_CLOEXEC) : -1;
    bool ok = descriptor >= 0 || rf_fail_system(&file->error, file->path, "write");

    if (ok) {
        file->spool = (rf_file){rf_text_copy(file->path), descriptor};
    }
    if (name) {
        rf_tempfile_remove(name);
    }
    free(name);
    free(prefix);
    return ok;
}

static void spill(rf_shared_file *file)
{
    rf_buffer *pending = &file->pending;

    if (rf_comm_is_root(file->comm)) {
        write_range(file, file->end + file->spilled, pending->data, pending->length);
    } else {
        file->ok = file->ok && (file->spool.path || open_spool(file)) &&
                   rf_file_write(&file->spool, file->spilled, pending->data, pending->length,
                                 &file->error);
    }
    file->spilled += pending->length;
    pending->length = 0;
}

static void copy_spool(rf_shared_file *file, uint64_t start)
{
    char *piece = rf_allocate_pages(PENDING_BYTES);

    for (uint64_t done = 0; file->ok && done < file->spilled; done += PENDING_BYTES) {
        size_t bytes = RF_MIN(PENDING_BYTES, file->spilled - done);

        file->ok = rf_file_read(&file->spool, done, piece, bytes, &file->error);
        write_range(file, start + done, piece, bytes);
    }
    free(piece);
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

void rf_shared_file_append(rf_shared_file *file, rf_span piece)
{
    if (!rf_shared_file_is_sound(file, &file->error)) {
        return;
    }
    if (!file->is_gzip) {
        rf_buffer_append(&file->pending, piece.start, piece.length);
    }
    for (size_t done = 0; file->is_gzip && done < piece.length; done += LARGEST_STEP) {
        rf_span step = {piece.start + done, RF_MIN(LARGEST_STEP, piece.length - done)};

        append_blocks(&file->stream, step, &file->pending);
        file->own.bytes += step.length;
        file->own.checksum = crc32_z(file->own.checksum, (const Bytef *)step.start, step.length);
    }
    if (file->pending.length >= PENDING_BYTES) {
        spill(file);
    }
}

void rf_shared_file_add(rf_shared_file *file, rf_buffer *piece)
{
    rf_shared_file_append(file, rf_buffer_span(piece));
    piece->length = 0;
}

void rf_shared_file_add_shared(rf_shared_file *file, rf_buffer *piece)
{
    if (rf_comm_is_root(file->comm)) {
        rf_shared_file_add(file, piece);
    }
    piece->length = 0;
}

static void combine_tallies(rf_shared_file *file)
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

void rf_shared_file_end_section(rf_shared_file *file)
{
    if (!rf_comm_agree(file->comm, file->ok, &file->error)) {
        file->ok = false;
        return;
    }
    uint64_t *offsets = rf_comm_offsets(file->comm, file->spilled + file->pending.length);
    uint64_t start = file->end + offsets[rf_comm_process(file->comm)];

    if (file->spool.path) {
        copy_spool(file, start);
        rf_file_close(&file->spool);
    }
    write_range(file, start + file->spilled, file->pending.data, file->pending.length);
    file->end += offsets[rf_comm_size(file->comm)];
    file->spilled = 0;
    file->pending.length = 0;
    if (file->is_gzip) {
        combine_tallies(file);
    }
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

bool rf_shared_file_finish(rf_shared_file *file, rf_error *error)
{
    rf_shared_file_end_section(file);
    if (file->is_gzip) {
        if (rf_comm_is_root(file->comm)) {
            append_gzip_ending(file->whole, &file->pending);
        }
        rf_shared_file_end_section(file);
    }
    return rf_shared_file_close(file, true, error);
}

bool rf_shared_file_close(rf_shared_file *file, bool ok, rf_error *error)
{
    ok = ok && rf_shared_file_is_sound(file, error) && rf_file_finish(&file->file, error);
    if (file->is_gzip) {
        deflateEnd(&file->stream);
    }
    rf_file_close(&file->file);
    rf_file_close(&file->spool);
    rf_buffer_release(&file->pending);
    free(file);
    return ok;
}
