#include "formats/tau/ppk/java_text.h"

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, FIRST_PAIRED = 0x10000 };
enum { SURROGATE_BYTES = 3, PAIRED_BYTES = 4 };

/* For UTF-8 sequences of two to four bytes. */
static uint32_t code_of(const char *sequence, size_t length)
{
    uint32_t code = (unsigned char)sequence[0] & (0x7FU >> length);

    for (size_t i = 1; i < length; i++) {
        code = code << 6 | ((unsigned char)sequence[i] & 0x3FU);
    }
    return code;
}

static void append_code(rf_buffer *out, uint32_t code, size_t length)
{
    unsigned char *sequence = rf_buffer_extend(out, length);

    for (size_t i = length - 1; i > 0; i--, code >>= 6) {
        sequence[i] = (unsigned char)(0x80 | (code & 0x3F));
    }
    sequence[0] = (unsigned char)(0xFF00U >> length | code);
}

void rf_java_text_encode(const char *text, rf_buffer *out)
{
    while (*text) {
        if ((unsigned char)*text < 0xF0) {
            rf_buffer_append(out, text++, 1);
            continue;
        }
        uint32_t excess = code_of(text, PAIRED_BYTES) - FIRST_PAIRED;

        append_code(out, HIGH_SURROGATE | excess >> 10, SURROGATE_BYTES);
        append_code(out, LOW_SURROGATE | (excess & 0x3FF), SURROGATE_BYTES);
        text += PAIRED_BYTES;
    }
}

static bool is_surrogate(const char *sequence, uint32_t kind)
{
    return sequence[0] == '\xED' && (code_of(sequence, SURROGATE_BYTES) & ~0x3FFU) == kind;
}

void rf_java_text_decode(rf_span encoded, rf_buffer *out)
{
    const char *end = rf_span_end(encoded);

    for (const char *at = encoded.start; at < end;) {
        if (end - at < 2 * SURROGATE_BYTES || !is_surrogate(at, HIGH_SURROGATE) ||
            !is_surrogate(at + SURROGATE_BYTES, LOW_SURROGATE)) {
            rf_buffer_append(out, at++, 1);
            continue;
        }
        uint32_t high = code_of(at, SURROGATE_BYTES) - HIGH_SURROGATE;
        uint32_t low = code_of(at + SURROGATE_BYTES, SURROGATE_BYTES) - LOW_SURROGATE;

        append_code(out, FIRST_PAIRED + (high << 10 | low), PAIRED_BYTES);
        at += 2 * SURROGATE_BYTES;
    }
}
