/* A whole file in memory, inflated if it is gzip. One of these is reused for many files. */
#ifndef RF_BASE_CONTENT_H
#define RF_BASE_CONTENT_H

#include "base/text.h"

/* All zeros is ready for use. */
typedef struct {
    rf_span bytes; /* followed by a NUL */
    bool is_cut;   /* the gzip stream broke off; `bytes` has what came before */
    bool was_utf16;
    char *storage;
    size_t capacity;
} rf_content;

void rf_content_release(rf_content *content);

bool rf_content_load(rf_content *content, const char *path, rf_error *error);

/* Loads no more than the first `most` bytes. */
bool rf_content_load_start(rf_content *content, const char *path, size_t most, rf_error *error);

/* Also drops a byte-order mark, turns UTF-16 into UTF-8, and cleans the text as below. */
bool rf_content_load_text(rf_content *content, const char *path, rf_error *error);
bool rf_content_load_text_start(rf_content *content, const char *path, size_t most,
                                rf_error *error);

/* Drops a terminal's colour codes, and turns CR into LF if all lines end in it. Returns the new
 * length. */
size_t rf_clean_text(char *text, size_t length);

#endif
