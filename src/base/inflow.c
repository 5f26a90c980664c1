#include "base/inflow.h"

#include "base/file.h"
#include "base/limits.h"

#include <zlib.h>

enum { STEP = 1 << 16 };

bool rf_inflow_open(rf_inflow *inflow, const char *path, rf_error *error)
{
    rf_file file;

    *inflow = (rf_inflow){.window = {"", 0}};
    /* gzopen() would wait on a named pipe. */
    if (!rf_file_open(&file, path, error)) {
        return false;
    }
    inflow->most_bytes = rf_most_unpacked_bytes(file.bytes);
    rf_file_close(&file);
    inflow->stream = gzopen(path, "rbe");
    if (!inflow->stream) {
        return rf_fail_system(error, path, "open");
    }
    gzbuffer(inflow->stream, STEP / 2);
    return true;
}

void rf_inflow_close(rf_inflow *inflow)
{
    if (inflow->stream) {
        gzclose(inflow->stream);
    }
    rf_buffer_release(&inflow->storage);
    *inflow = (rf_inflow){0};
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
        return "the file system failed to read it";
    default:
        return "the gzip stream is corrupt, so values may be wrong";
    }
}

bool rf_inflow_extend(rf_inflow *inflow)
{
    rf_buffer *storage = &inflow->storage;

    if (inflow->offset + inflow->window.length > inflow->most_bytes) {
        inflow->damage = RF_UNPACKS_TOO_FAR;
        return false;
    }
    if (inflow->window.length > 0 && inflow->window.start != storage->data) {
        memmove(storage->data, inflow->window.start, inflow->window.length);
    }
    storage->length = inflow->window.length;
    int got = gzread(inflow->stream, rf_buffer_extend(storage, STEP), STEP);

    storage->length = inflow->window.length + (got > 0 ? (size_t)got : 0);
    inflow->window = rf_buffer_span(storage);
    if (got <= 0) {
        inflow->damage = describe_ending(inflow->stream);
    }
    return got > 0;
}

const char *rf_inflow_take(rf_inflow *inflow, size_t bytes)
{
    while (inflow->window.length < bytes) {
        if (!rf_inflow_extend(inflow)) {
            return NULL;
        }
    }
    const char *start = inflow->window.start;

    inflow->window = (rf_span){start + bytes, inflow->window.length - bytes};
    inflow->offset += bytes;
    return start;
}

void rf_inflow_drain(rf_inflow *inflow)
{
    do {
        rf_inflow_take(inflow, inflow->window.length);
    } while (rf_inflow_extend(inflow));
}

bool rf_inflow_copy(rf_inflow *inflow, rf_file *file, rf_error *error)
{
    bool ok = true;

    while (ok && rf_inflow_extend(inflow)) {
        size_t length = inflow->window.length;

        ok = rf_file_write(file, file->bytes, rf_inflow_take(inflow, length), length, error);
        file->bytes += length;
    }
    return ok;
}
