/* A whole file in memory, inflated if it is gzip. One of these is reused for many files. */
#ifndef RF_IO_FILE_BUFFER_H
#define RF_IO_FILE_BUFFER_H

#include "base/text.h"

/* All zeros is ready for use. */
typedef struct {
    rf_span bytes; /* followed by a NUL */
    bool is_gzip;
    bool is_cut; /* the gzip stream broke off; `bytes` has what came before */
    char *storage;
    size_t capacity;
} rf_file_buffer;

void rf_file_buffer_release(rf_file_buffer *content);

bool rf_file_buffer_load(rf_file_buffer *content, const char *path, rf_error *error);

/* Loads no more than the first `most` bytes. */
bool rf_file_buffer_load_start(rf_file_buffer *content, const char *path, size_t most,
                               rf_error *error);

/*
 * Loads text as UTF-8 whose lines end in LF or CRLF, without a byte-order mark or a terminal's
 * escape sequences.
 */
bool rf_file_buffer_load_text(rf_file_buffer *content, const char *path, rf_error *error);

/*
 * These load a part of a file to tell its format. They clean it as text, but do not decode it,
 * since it may be none. The end of a gzip file is not inflated.
 */
bool rf_file_buffer_load_text_start(rf_file_buffer *content, const char *path, size_t most,
                                    rf_error *error);
bool rf_file_buffer_load_text_end(rf_file_buffer *content, const char *path, size_t most,
                                  rf_error *error);

#endif
