#include "store/zlib_file.h"

#include "base/memory.h"
#include "io/file.h"

#include <zlib.h>

enum { STEP = 1 << 18 };

typedef struct {
    rf_file file;
    uint64_t offset;
    z_stream stream;
    Bytef *in;
    Bytef *out;
} pump;

static bool start(pump *self, const char *path, rf_error *error)
{
    *self = (pump){.in = rf_allocate_pages(STEP), .out = rf_allocate_pages(STEP)};
    return rf_file_open(&self->file, path, error);
}

static void finish(pump *self)
{
    rf_file_close(&self->file);
    free(self->in);
    free(self->out);
}

/* Reads on once the input is used up, and empties the output. */
static bool refill(pump *self, rf_byte_sink observer, rf_error *error)
{
    size_t bytes = RF_MIN(STEP, self->file.bytes - self->offset);

    self->stream.next_out = self->out;
    self->stream.avail_out = STEP;
    if (self->stream.avail_in > 0) {
        return true;
    }
    self->stream.next_in = self->in;
    self->stream.avail_in = (uInt)bytes;
    self->offset += bytes;
    return rf_file_read(&self->file, self->offset - bytes, self->in, bytes, error) &&
           (!observer.take ||
            observer.take(observer.state, (rf_span){(char *)self->in, bytes}, error));
}

static bool drain(const pump *self, rf_byte_sink sink, rf_error *error)
{
    return sink.take(sink.state, (rf_span){(char *)self->out, STEP - self->stream.avail_out},
                     error);
}

bool rf_zlib_file_deflate(const char *path, rf_byte_sink plain, rf_byte_sink packed,
                          rf_error *error)
{
    pump self;
    bool ok = start(&self, path, error);
    int status = deflateInit(&self.stream, Z_BEST_SPEED);

    while (ok && status == Z_OK && (ok = refill(&self, plain, error))) {
        status = deflate(&self.stream, self.offset == self.file.bytes ? Z_FINISH : Z_NO_FLUSH);
        ok = drain(&self, packed, error);
    }
    deflateEnd(&self.stream);
    finish(&self);
    return ok && (status == Z_STREAM_END ||
                  rf_fail(error, "%s: cannot compress: %s", path, zError(status)));
}

bool rf_zlib_file_inflate(const char *path, rf_byte_sink plain, rf_error *error)
{
    pump self;
    bool ok = start(&self, path, error);
    int status = inflateInit(&self.stream);

    while (ok && status == Z_OK && (ok = refill(&self, (rf_byte_sink){0}, error))) {
        status = inflate(&self.stream, Z_NO_FLUSH);
        ok = drain(&self, plain, error);
    }
    if (ok && (status != Z_STREAM_END || self.stream.total_in != self.file.bytes)) {
        ok = rf_fail(error, "%s: is damaged near byte %lu", path, self.stream.total_in);
    }
    inflateEnd(&self.stream);
    finish(&self);
    return ok;
}
