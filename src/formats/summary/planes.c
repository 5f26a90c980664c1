#include "formats/summary/planes.h"

#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

/* Random bytes show about 221 distinct values in such a sample. With 96, deflate gains a fifth. */
enum { SAMPLE_BYTES = 512, DISTINCT_IN_NOISE = 96 };

/* Below this length, treating a constant plane apart does not pay. */
enum { SHORTEST_RUN = 8192 };

enum { LONGEST_STORED_BLOCK = 65535, FLUSH_BYTES = 16 };

struct rf_plane_deflater {
    rf_deflater *final; /* faster than zlib, but it can only end a stream */
    z_stream inner;
    bool has_inner;
    rf_buffer runs[UINT8_MAX + 1]; /* the blocks for a plane of that byte */
    size_t run_lengths[UINT8_MAX + 1];
};

rf_plane_deflater *rf_plane_deflater_create(void)
{
    rf_plane_deflater *deflater = rf_allocate_zeroed(1, sizeof *deflater);

    deflater->final = rf_deflater_create();
    return deflater;
}

void rf_plane_deflater_destroy(rf_plane_deflater *deflater)
{
    if (!deflater) {
        return;
    }
    for (size_t byte = 0; byte < RF_COUNT_OF(deflater->runs); byte++) {
        rf_buffer_release(&deflater->runs[byte]);
    }
    if (deflater->has_inner) {
        deflateEnd(&deflater->inner);
    }
    rf_deflater_destroy(deflater->final);
    free(deflater);
}

static bool is_noise(rf_span plane)
{
    bool seen[UINT8_MAX + 1] = {false};
    size_t distinct = 0;

    for (size_t i = 0; plane.length >= SAMPLE_BYTES && i < SAMPLE_BYTES; i++) {
        uint8_t byte = (uint8_t)plane.start[i * (plane.length / SAMPLE_BYTES)];

        distinct += !seen[byte];
        seen[byte] = true;
    }
    return distinct >= DISTINCT_IN_NOISE;
}

static bool is_run(rf_span plane)
{
    return plane.length >= SHORTEST_RUN &&
           memcmp(plane.start, plane.start + 1, plane.length - 1) == 0;
}

/* They refer to nothing before them, end on a whole byte, and let the stream go on. */
static void append_inner_blocks(rf_plane_deflater *self, rf_span data, rf_buffer *out)
{
    z_stream *stream = &self->inner;

    if (!self->has_inner) {
        stream->zalloc = rf_allocate_for_zlib;
        deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
        self->has_inner = true;
    }
    deflateReset(stream);
    stream->next_in = (const Bytef *)data.start;
    stream->avail_in = (uInt)data.length;
    stream->avail_out = (uInt)deflateBound(stream, data.length) + FLUSH_BYTES;
    stream->next_out = rf_buffer_extend(out, stream->avail_out);
    deflate(stream, Z_SYNC_FLUSH);
    out->length -= stream->avail_out;
}

static void append_stored_blocks(rf_span data, rf_buffer *out)
{
    for (size_t done = 0; done < data.length; done += LONGEST_STORED_BLOCK) {
        size_t length = RF_MIN(LONGEST_STORED_BLOCK, data.length - done);
        uint8_t low = (uint8_t)length;
        uint8_t high = (uint8_t)(length >> 8);
        uint8_t header[] = {0, low, high, (uint8_t)~low, (uint8_t)~high};

        rf_buffer_append(out, header, sizeof header);
        rf_buffer_append(out, data.start + done, length);
    }
}

static void append_run(rf_plane_deflater *self, rf_span plane, rf_buffer *out)
{
    uint8_t byte = (uint8_t)plane.start[0];
    rf_buffer *blocks = &self->runs[byte];

    if (self->run_lengths[byte] != plane.length) {
        self->run_lengths[byte] = plane.length;
        blocks->length = 0;
        append_inner_blocks(self, plane, blocks);
    }
    rf_buffer_append(out, blocks->data, blocks->length);
}

void rf_planes_deflate(rf_plane_deflater *deflater, rf_span data, size_t plane_count,
                       bool may_be_noise, rf_buffer *out)
{
    size_t length = data.length / plane_count;
    const char *done = data.start;

    rf_deflate_begin(out);
    for (const char *start = data.start; start < rf_span_end(data); start += length) {
        rf_span plane = {start, length};
        bool is_constant = is_run(plane);

        if (!is_constant && !(may_be_noise && start == done && is_noise(plane))) {
            continue;
        }
        if (start > done) {
            append_inner_blocks(deflater, rf_span_between(done, start), out);
        }
        if (is_constant) {
            append_run(deflater, plane, out);
        } else {
            append_stored_blocks(plane, out);
        }
        done = start + length;
    }
    rf_deflate_finish(deflater->final, data, (size_t)(done - data.start), out);
}
