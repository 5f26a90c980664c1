#include "base/utf8.h"

#include "base/memory.h"

#include <limits.h>
#include <uniconv.h>
#include <unistr.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static bool is_continuation(unsigned char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Whole files pass through here, so it goes by blocks that the compiler can vectorise. */
static const char *skip_ascii(const char *at, const char *end)
{
    enum { BLOCK_BYTES = 128 };

    for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        unsigned char bits = 0;

        for (size_t i = 0; i < BLOCK_BYTES; i++) {
            bits |= (unsigned char)at[i];
        }
        if (bits >= 0x80) {
            break;
        }
    }
    while (at < end && (unsigned char)*at < 0x80) {
        at++;
    }
    return at;
}

/* Takes the next run of bytes that are not ASCII off `rest`, and the ASCII before it. */
static rf_span take_non_ascii(rf_span *rest)
{
    const char *end = rf_span_end(*rest);
    const char *start = skip_ascii(rest->start, end);
    const char *stop = start;

    while (stop < end && (unsigned char)*stop >= 0x80) {
        stop++;
    }
    *rest = rf_span_between(stop, end);
    return rf_span_between(start, stop);
}

bool rf_utf8_needs_decoding(rf_span text)
{
    while (text.length > 0) {
        rf_span run = take_non_ascii(&text);

        if (run.length > 0 && u8_check((const uint8_t *)run.start, run.length)) {
            return true;
        }
    }
    return false;
}

static void append_decoded_run(rf_buffer *out, rf_span run)
{
    /* Without a byte behind it, a last Latin-1 letter is dropped as the start of a character. */
    char *closed = rf_text_format("%.*s.", (int)RF_MIN(run.length, INT_MAX - 1), run.start);
    size_t length = 0;
    uint8_t *decoded = u8_conv_from_encoding("autodetect_utf8", iconveh_question_mark, closed,
                                             strlen(closed), NULL, NULL, &length);

    /* glibc lets codes beyond Unicode's last one through. */
    if (decoded && length > 0 && !u8_check(decoded, length)) {
        rf_buffer_append(out, decoded, length - 1);
    } else {
        rf_buffer_append_text(out, REPLACEMENT_CHARACTER);
    }
    free(decoded);
    free(closed);
}

/* Each run is decoded by itself, so that one stray byte does not spoil a file's other names. */
void rf_utf8_append_decoded(rf_buffer *out, rf_span text)
{
    while (text.length > 0) {
        const char *start = text.start;
        rf_span run = take_non_ascii(&text);

        rf_buffer_append(out, start, (size_t)(run.start - start));
        if (run.length > 0) {
            append_decoded_run(out, run);
        }
    }
}

bool rf_utf8_is_valid(rf_span text)
{
    return text.length == 0 ||
           (!memchr(text.start, '\0', text.length) && !rf_utf8_needs_decoding(text));
}

void rf_utf8_append_repaired(rf_buffer *out, rf_span text)
{
    while (text.length > 0) {
        rf_span part = {text.start, strnlen(text.start, text.length)};
        bool ends_in_nul = part.length < text.length;

        if (rf_utf8_needs_decoding(part)) {
            rf_utf8_append_decoded(out, part);
        } else {
            rf_buffer_append(out, part.start, part.length);
        }
        rf_buffer_append_text(out, ends_in_nul ? REPLACEMENT_CHARACTER : "");
        text = rf_span_between(rf_span_end(part) + ends_in_nul, rf_span_end(text));
    }
}

void rf_utf8_append_printable(rf_buffer *out, rf_span text)
{
    for (size_t offset = 0; offset < text.length;) {
        const uint8_t *bytes = (const uint8_t *)text.start + offset;
        ucs4_t code;
        int length = u8_mbtoucr(&code, bytes, text.length - offset);

        if (length < 0) {
            rf_buffer_print(out, "\\x%02x", bytes[0]);
        } else if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
            rf_buffer_print(out, "\\x%02x", code);
        } else {
            rf_buffer_append(out, bytes, (size_t)length);
        }
        offset += length > 0 ? (size_t)length : 1;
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
