#include "formats/summary/chunks.h"

#include "base/memory.h"

/* Many chunks share the work evenly among the processes, but short ones compress badly. */
enum { ENOUGH_CHUNKS = 32, SHORTEST_CHUNK = 4096, LONGEST_CHUNK = 32768 };

size_t rf_chunk_length(size_t count)
{
    size_t chunks = RF_MAX((count + LONGEST_CHUNK - 1) / LONGEST_CHUNK,
                           RF_MIN(count / SHORTEST_CHUNK, ENOUGH_CHUNKS));

    return chunks > 0 ? (count + chunks - 1) / chunks : 0;
}

void rf_chunk_encoder_release(rf_chunk_encoder *encoder)
{
    rf_plane_deflater_destroy(encoder->deflater);
    rf_buffer_release(&encoder->shuffled);
    *encoder = (rf_chunk_encoder){0};
}

/* With a constant width and the bytes spelled out, compilers turn this into vector code. */
static void shuffle_words(const uint8_t *restrict in, size_t count, uint8_t *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = in[4 * i];
        out[count + i] = in[4 * i + 1];
        out[2 * count + i] = in[4 * i + 2];
        out[3 * count + i] = in[4 * i + 3];
    }
}

static void shuffle_double_words(const uint8_t *restrict in, size_t count, uint8_t *restrict out)
{
    enum { BLOCK = 64 };
    size_t done = 0;

    for (; done + BLOCK <= count; done += BLOCK) {
        uint8_t planes[8][BLOCK];

        for (size_t i = 0; i < BLOCK; i++) {
            for (size_t byte = 0; byte < 8; byte++) {
                planes[byte][i] = in[8 * (done + i) + byte];
            }
        }
        for (size_t byte = 0; byte < 8; byte++) {
            memcpy(out + byte * count + done, planes[byte], BLOCK);
        }
    }
    for (; done < count; done++) {
        for (size_t byte = 0; byte < 8; byte++) {
            out[byte * count + done] = in[8 * done + byte];
        }
    }
}

static bool is_all_zeros(const char *bytes, size_t count)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0;
}

void rf_chunk_encode(rf_chunk_encoder *encoder, const void *values, size_t count,
                     size_t value_bytes, bool is_real, rf_buffer *out)
{
    if (is_all_zeros(values, count * value_bytes)) {
        return;
    }
    if (!encoder->deflater) {
        encoder->deflater = rf_plane_deflater_create();
    }
    encoder->shuffled.length = 0;
    uint8_t *planes = rf_buffer_extend(&encoder->shuffled, count * value_bytes);

    if (value_bytes == 4) {
        shuffle_words(values, count, planes);
    } else {
        shuffle_double_words(values, count, planes);
    }
    /* The low bytes of measured times are random. */
    rf_planes_deflate(encoder->deflater, rf_buffer_span(&encoder->shuffled), value_bytes, is_real,
                      out);
}
