/* Helpers for writing JSON, both through jansson and directly as text. */
#ifndef RF_IO_JSON_H
#define RF_IO_JSON_H

#include "base/buffer.h"

#include <jansson.h>

/* Appends UTF-8 text with its quotes, for JSON too large or too deep to be built in memory. */
void rf_json_print_text(const char *text, rf_buffer *out);

/* A new string. File names need not be UTF-8, so each invalid byte is read as Latin-1. */
json_t *rf_json_repaired_text(const char *text);

/* Replaces the file, whole or not at all. `flags` are those of json_dump_file(). */
bool rf_json_save(const char *path, const json_t *root, size_t flags, rf_error *error);

#endif
