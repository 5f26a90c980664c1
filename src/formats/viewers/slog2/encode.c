#include "formats/viewers/slog2/encode.h"

#include <endian.h>

enum { LONGEST_DRAWABLE = 48 };

static inline char *store(char *at, uint64_t value, size_t bytes)
{
    uint64_t swapped = htobe64(value);

    memcpy(at, (const char *)&swapped + sizeof swapped - bytes, bytes);
    return at + bytes;
}

static inline uint64_t bits_of(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

void rf_slog2_put(rf_buffer *out, uint64_t value, size_t bytes)
{
    store(rf_buffer_extend(out, bytes), value, bytes);
}

void rf_slog2_put_text(rf_buffer *out, const char *text)
{
    size_t length = strnlen(text, INT16_MAX);

    while (length > 0 && (text[length] & 0xC0) == 0x80) {
        length--; /* not in the middle of a character */
    }
    rf_slog2_put(out, length, 2);
    rf_buffer_append(out, text, length);
}

void rf_slog2_put_ratio(rf_buffer *out, double part, double whole)
{
    float ratio = whole > 0 ? (float)(part / whole) : 0;
    uint32_t bits;

    memcpy(&bits, &ratio, sizeof bits);
    rf_slog2_put(out, bits, 4);
}

void rf_slog2_put_box(rf_buffer *out, rf_slog2_box box)
{
    rf_slog2_put(out, bits_of(box.start), 8);
    rf_slog2_put(out, bits_of(box.end), 8);
}

void rf_slog2_put_pointer(rf_buffer *out, rf_slog2_block block)
{
    rf_slog2_set_pointer(rf_buffer_extend(out, RF_SLOG2_POINTER_BYTES), block);
}

void rf_slog2_set_pointer(char *at, rf_slog2_block block)
{
    store(store(at, block.offset, 8), block.bytes, 4);
}

void rf_slog2_shift_pointer(char *at, uint64_t distance)
{
    uint64_t offset;

    memcpy(&offset, at, sizeof offset);
    store(at, be64toh(offset) + distance, 8);
}

static inline char *store_vertices(char *at, const rf_drawable *drawable)
{
    size_t count = drawable->shape == RF_SLOG2_EVENT ? 1 : 2;

    at = store(at, count, 2);
    for (size_t i = 0; i < count; i++) {
        at = store(store(at, bits_of(drawable->seconds[i]), 8), drawable->lines[i], 4);
    }
    return at;
}

/* Their size, then the values whose types the category lists. */
static inline char *store_values(char *at, const rf_drawable *drawable)
{
    if (drawable->category < RF_SLOG2_FIRST_REGION) {
        return store(store(store(at, 12, 2), drawable->detail, 4), drawable->bytes, 8);
    }
    if (drawable->shape == RF_SLOG2_EVENT) {
        return store(store(at, 8, 2), bits_of(drawable->value), 8);
    }
    return store(at, 0, 2);
}

void rf_slog2_put_drawable(rf_buffer *out, const rf_drawable *drawable)
{
    char *at = rf_buffer_extend(out, LONGEST_DRAWABLE);

    at = store(at, 0, 1); /* not a composite */
    at = store(at, drawable->category, 4);
    at = store_vertices(store_values(at, drawable), drawable);
    out->length = (size_t)(at - out->data);
}

void rf_slog2_put_outline(rf_buffer *out, const rf_drawable *mean)
{
    char *at = rf_buffer_extend(out, LONGEST_DRAWABLE);

    at = store(at, (uint32_t)rf_slog2_preview_category((rf_slog2_shape)mean->shape), 4);
    at = store_vertices(store(at, 0, 2), mean);
    out->length = (size_t)(at - out->data);
}
