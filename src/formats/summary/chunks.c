#include "formats/summary/chunks.h"

/* Random bytes show about 221 distinct values in such a sample. With 96, deflate gains a fifth. */
enum { SAMPLE_BYTES = 512, DISTINCT_IN_NOISE = 96 };

void rf_chunk_encoder_release(rf_chunk_encoder *encoder)
{
    rf_deflater_destroy(encoder->deflater);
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

static bool is_noise(const uint8_t *plane, size_t count)
{
    bool seen[256] = {false};
    size_t distinct = 0;

    for (size_t i = 0; count >= SAMPLE_BYTES && i < SAMPLE_BYTES; i++) {
        uint8_t byte = plane[i * (count / SAMPLE_BYTES)];

        distinct += !seen[byte];
        seen[byte] = true;
    }
    return distinct >= DISTINCT_IN_NOISE;
}

static bool is_all_zeros(const char *bytes, size_t count)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0;
}

void rf_chunk_encode(rf_chunk_encoder *encoder, const void *values, size_t count,
                     size_t value_bytes, bool is_real, rf_buffer *out)
{
    size_t noisy_planes = 0;

    if (is_all_zeros(values, count * value_bytes)) {
        return;
    }
    if (!encoder->deflater) {
        encoder->deflater = rf_deflater_create();
    }
    encoder->shuffled.length = 0;
    uint8_t *planes = rf_buffer_extend(&encoder->shuffled, count * value_bytes);

    if (value_bytes == 4) {
        shuffle_words(values, count, planes);
    } else {
        shuffle_double_words(values, count, planes);
    }
    /* The low bytes of measured times are random, and on most machines they come first. */
    while (is_real && noisy_planes < value_bytes &&
           is_noise(planes + noisy_planes * count, count)) {
        noisy_planes++;
    }
    rf_deflate(encoder->deflater, rf_buffer_span(&encoder->shuffled), noisy_planes * count, out);
}
