/*
 * Decodes and checks text. Names in input files may be any bytes, but HDF5, JSON and terminals need
 * UTF-8.
 */
#ifndef RF_BASE_UTF8_H
#define RF_BASE_UTF8_H

#include "base/buffer.h"

#define RF_UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The one place that turns bytes into text: what is not UTF-8 is read as Latin-1. NULs stay. */
void rf_utf8_append_decoded(rf_buffer *out, rf_span text);

/* Whether decoding would change the text. Asking is much quicker than decoding. */
bool rf_utf8_needs_decoding(rf_span text);

/* These two are for names. A NUL counts as invalid there, and is repaired to U+FFFD. */
bool rf_utf8_is_valid(rf_span text);
void rf_utf8_append_repaired(rf_buffer *out, rf_span text);

/* Appends `text` with control characters made visible, so that it cannot drive a terminal. */
void rf_utf8_append_printable(rf_buffer *out, rf_span text);

size_t rf_utf8_count(rf_span text);

/* Where the character numbered `characters` starts, or the length of a shorter text. */
size_t rf_utf8_offset(rf_span text, size_t characters);

#endif
