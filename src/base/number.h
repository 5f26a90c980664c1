/* Decimal numbers in text, whatever the locale. */
#ifndef RF_BASE_NUMBER_H
#define RF_BASE_NUMBER_H

#include "base/buffer.h"

#include <endian.h>

/*
 * Reads the number at `start`, giving the same bits as strtod(), and returns its end, or NULL.
 * A byte that cannot continue a number must follow it, such as the NUL that ends a loaded file.
 */
const char *rf_number_scan_real(const char *start, double *value);

/*
 * Like rf_number_scan_real(), but three times as fast for the usual case of up to seven digits and
 * then a blank.
 */
static inline const char *rf_number_scan_usual_real(rf_span text, double *value)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t word;

    if (text.length < sizeof word) {
        return rf_number_scan_real(text.start, value);
    }
    memcpy(&word, text.start, sizeof word);
    word = le64toh(word) ^ each_byte * '0';
    uint64_t others = (word | (word + each_byte * 6)) & each_byte * 0xF0;
    unsigned digits = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;

    if (digits == 0 || text.start[digits] != ' ') {
        return rf_number_scan_real(text.start, value);
    }
    /* Leading zeros fill the word. Then neighbours are joined: into pairs, fours, and all eight. */
    word <<= 64 - 8 * digits;
    word = (word * (1 + (10 << 8)) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    *value = (uint32_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
    return text.start + digits;
}

/* True if the whole of `text` is one number. */
bool rf_number_parse_real(rf_span text, double *value);
bool rf_number_parse_integer(rf_span text, int64_t *value);

/* Parses an unsigned integer up to INT32_MAX, such as a rank in a file name. */
bool rf_number_parse_index(rf_span text, int32_t *value);

/* Appends a short text that reads back as exactly `value`. */
void rf_number_print_real(rf_buffer *out, double value);

#endif
