#include "io/deflate.h"

#include "base/memory.h"

enum { LEVEL = 1 };

#ifdef RANKFOLD_WITH_LIBDEFLATE

#include <libdeflate.h>

struct rf_deflater {
    struct libdeflate_compressor *compressor;
};

static void *allocate_bytes(size_t bytes)
{
    return rf_allocate(bytes, 1);
}

rf_deflater *rf_deflater_create(void)
{
    rf_deflater *deflater = rf_allocate(1, sizeof *deflater);

    libdeflate_set_memory_allocator(allocate_bytes, free);
    deflater->compressor = libdeflate_alloc_compressor(LEVEL);
    return deflater;
}

void rf_deflater_destroy(rf_deflater *deflater)
{
    if (deflater) {
        libdeflate_free_compressor(deflater->compressor);
        free(deflater);
    }
}

static void append_final_blocks(rf_deflater *deflater, rf_span data, rf_buffer *out)
{
    size_t bound = libdeflate_deflate_compress_bound(deflater->compressor, data.length);
    void *room = rf_buffer_extend(out, bound);
    size_t used =
        libdeflate_deflate_compress(deflater->compressor, data.start, data.length, room, bound);

    out->length -= bound - used;
}

static uint32_t checksum(rf_span data)
{
    return libdeflate_adler32(1, data.start, data.length);
}

#else

#define ZLIB_CONST
#include <zlib.h>

struct rf_deflater {
    z_stream stream;
};

rf_deflater *rf_deflater_create(void)
{
    rf_deflater *deflater = rf_allocate_zeroed(1, sizeof *deflater);

    deflater->stream.zalloc = rf_allocate_for_zlib;
    deflateInit2(&deflater->stream, LEVEL, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    return deflater;
}

void rf_deflater_destroy(rf_deflater *deflater)
{
    if (deflater) {
        deflateEnd(&deflater->stream);
        free(deflater);
    }
}

static void append_final_blocks(rf_deflater *deflater, rf_span data, rf_buffer *out)
{
    z_stream *stream = &deflater->stream;

    deflateReset(stream);
    stream->next_in = (const Bytef *)data.start;
    stream->avail_in = (uInt)data.length;
    stream->avail_out = (uInt)deflateBound(stream, data.length);
    stream->next_out = rf_buffer_extend(out, stream->avail_out);
    deflate(stream, Z_FINISH);
    out->length -= stream->avail_out;
}

static uint32_t checksum(rf_span data)
{
    return (uint32_t)adler32(1, (const Bytef *)data.start, (uInt)data.length);
}

#endif

void rf_deflate_begin(rf_buffer *out)
{
    static const uint8_t zlib_header[] = {0x78, 0x01};

    rf_buffer_append(out, zlib_header, sizeof zlib_header);
}

void rf_deflate_finish(rf_deflater *deflater, rf_span data, size_t done, rf_buffer *out)
{
    uint32_t sum = checksum(data);
    uint8_t trailer[] = {(uint8_t)(sum >> 24), (uint8_t)(sum >> 16), (uint8_t)(sum >> 8),
                         (uint8_t)sum};

    append_final_blocks(deflater, rf_span_between(data.start + done, rf_span_end(data)), out);
    rf_buffer_append(out, trailer, sizeof trailer);
}

void rf_deflate(rf_deflater *deflater, rf_span data, rf_buffer *out)
{
    rf_deflate_begin(out);
    rf_deflate_finish(deflater, data, 0, out);
}
