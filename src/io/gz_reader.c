#include "io/gz_reader.h"

#include "base/limits.h"
#include "io/file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#define READ_FAILED "the file system failed to read it"

/* A step stays in the processor's cache, and is long enough for zlib to bypass its own buffer. */
enum { STEP = 1 << 17, ZLIB_BUFFER_BYTES = 1 << 14 };

bool rf_gz_reader_open_at(rf_gz_reader *input, const rf_file *file, uint64_t offset, uint64_t bytes,
                          rf_error *error)
{
    int descriptor = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);

    *input = (rf_gz_reader){.window = {"", 0}, .max_bytes = rf_limits_max_unpacked_bytes(bytes)};
    if (descriptor >= 0 && lseek(descriptor, (off_t)offset, SEEK_SET) >= 0) {
        input->stream = gzdopen(descriptor, "rb");
    }
    bool ok = input->stream || rf_fail_system(error, file->path, "open");

    if (ok) {
        gzbuffer(input->stream, ZLIB_BUFFER_BYTES);
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

bool rf_gz_reader_open(rf_gz_reader *input, const char *path, rf_error *error)
{
    rf_file file;

    *input = (rf_gz_reader){.window = {"", 0}};
    if (!rf_file_open(&file, path, error)) {
        return false;
    }
    bool ok = rf_gz_reader_open_at(input, &file, 0, file.bytes, error);

    rf_file_close(&file);
    return ok;
}

void rf_gz_reader_close(rf_gz_reader *input)
{
    if (input->stream) {
        gzclose(input->stream);
    }
    rf_buffer_release(&input->storage);
    *input = (rf_gz_reader){0};
}

static const char *describe_ending(gzFile stream)
{
    int status;

    gzerror(stream, &status);
    switch (status) {
    case Z_OK:
        return NULL;
    case Z_BUF_ERROR:
        return "the gzip stream ends early";
    case Z_ERRNO:
        return READ_FAILED;
    default:
        return "the gzip stream is corrupt, so values may be wrong";
    }
}

static size_t read_step(rf_gz_reader *input, char *into, size_t bytes)
{
    if (input->offset + input->window.length > input->max_bytes) {
        input->damage = RF_UNPACKS_TOO_FAR;
        input->is_too_large = true;
        return 0;
    }
    int got = gzread(input->stream, into, (unsigned)RF_MIN(bytes, STEP));

    if (got <= 0) {
        input->damage = input->damage ? input->damage : describe_ending(input->stream);
    }
    return (size_t)RF_MAX(got, 0);
}

size_t rf_gz_reader_read(rf_gz_reader *input, char *into, size_t bytes)
{
    size_t got = read_step(input, into, bytes);

    input->offset += got;
    return got;
}

bool rf_gz_reader_is_plain(rf_gz_reader *input)
{
    return gzdirect(input->stream);
}

void rf_gz_reader_seek(rf_gz_reader *input, uint64_t offset)
{
    input->window.length = 0;
    input->offset = offset;
    if (gzseek(input->stream, (z_off_t)offset, SEEK_SET) < 0) {
        input->damage = READ_FAILED;
    }
}

bool rf_gz_reader_extend(rf_gz_reader *input)
{
    rf_buffer *storage = &input->storage;

    if (input->window.length > 0 && input->window.start != storage->data) {
        memmove(storage->data, input->window.start, input->window.length);
    }
    storage->length = input->window.length;
    size_t got = read_step(input, rf_buffer_extend(storage, STEP), STEP);

    storage->length = input->window.length + got;
    input->window = rf_buffer_span(storage);
    return got > 0;
}

const char *rf_gz_reader_take(rf_gz_reader *input, size_t bytes)
{
    while (input->window.length < bytes) {
        if (!rf_gz_reader_extend(input)) {
            return NULL;
        }
    }
    const char *start = input->window.start;

    input->window = (rf_span){start + bytes, input->window.length - bytes};
    input->offset += bytes;
    return start;
}

void rf_gz_reader_drain(rf_gz_reader *input)
{
    do {
        rf_gz_reader_take(input, input->window.length);
    } while (rf_gz_reader_extend(input));
}

bool rf_gz_reader_copy(rf_gz_reader *input, rf_file *file, rf_error *error)
{
    bool ok = true;

    while (ok && rf_gz_reader_extend(input)) {
        size_t length = input->window.length;

        ok = rf_file_write(file, file->bytes, rf_gz_reader_take(input, length), length, error);
        file->bytes += length;
    }
    return ok;
}
