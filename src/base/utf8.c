#include "base/utf8.h"

static bool is_continuation(unsigned char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The length of the well-formed sequence at `offset`, or 0. */
static size_t sequence_length(rf_span text, size_t offset)
{
    static const uint32_t least_for_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.start + offset;

    if (bytes[0] < 0x80) {
        return bytes[0] != 0;
    }
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || length > text.length - offset) {
        return 0;
    }
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(bytes[i])) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least_for_length[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

/* The length of the longest well-formed start. */
static size_t valid_length(rf_span text)
{
    size_t offset = 0;

    while (offset < text.length) {
        size_t length = (signed char)text.start[offset] > 0 ? 1 : sequence_length(text, offset);

        if (length == 0) {
            break;
        }
        offset += length;
    }
    return offset;
}

bool rf_utf8_is_valid(rf_span text)
{
    return valid_length(text) == text.length;
}

void rf_utf8_append_repaired(rf_buffer *out, rf_span text)
{
    while (text.length > 0) {
        size_t length = valid_length(text);
        unsigned char byte = (unsigned char)text.start[0];

        if (length > 0) {
            rf_buffer_append(out, text.start, length);
        } else if (byte == 0) {
            rf_buffer_append_text(out, "\xEF\xBF\xBD");
        } else {
            rf_buffer_print(out, "%c%c", 0xC0 | byte >> 6, 0x80 | (byte & 0x3F));
        }
        text = rf_span_between(text.start + (length > 0 ? length : 1), rf_span_end(text));
    }
}

void rf_utf8_append_printable(rf_buffer *out, rf_span text)
{
    for (size_t offset = 0; offset < text.length;) {
        size_t length = sequence_length(text, offset);
        const unsigned char *bytes = (const unsigned char *)text.start + offset;
        bool is_control = bytes[0] < 0x20 || bytes[0] == 0x7F ||
                          (length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0);

        if (length == 0 || is_control) {
            rf_buffer_print(out, "\\x%02x", bytes[length == 2]);
        } else {
            rf_buffer_append(out, bytes, length);
        }
        offset += length > 0 ? length : 1;
    }
}

size_t rf_utf8_count(rf_span text)
{
    size_t count = 0;

    for (size_t offset = 0; offset < text.length; offset++) {
        count += !is_continuation((unsigned char)text.start[offset]);
    }
    return count;
}

size_t rf_utf8_offset(rf_span text, size_t characters)
{
    for (size_t offset = 0; offset < text.length; offset++) {
        if (!is_continuation((unsigned char)text.start[offset]) && characters-- == 0) {
            return offset;
        }
    }
    return text.length;
}
