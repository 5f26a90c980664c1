/* Names come as any bytes; HDF5, JSON and terminals want UTF-8. */
#ifndef RF_BASE_UTF8_H
#define RF_BASE_UTF8_H

#include "base/buffer.h"

/* A NUL byte counts as invalid. */
bool rf_utf8_is_valid(rf_span text);

/* Appends `text`, reading each invalid byte as Latin-1, and NUL as U+FFFD. */
void rf_utf8_append_repaired(rf_buffer *out, rf_span text);

/* Appends `text` with control characters made visible, so that it cannot drive a terminal. */
void rf_utf8_append_printable(rf_buffer *out, rf_span text);

size_t rf_utf8_count(rf_span text);

/* Where the character numbered `characters` starts, or the length of a shorter text. */
size_t rf_utf8_offset(rf_span text, size_t characters);

#endif
