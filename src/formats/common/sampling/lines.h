/* The lines of a text in memory, or of a file of any size, which may be gzip. */
#ifndef RF_FORMATS_COMMON_SAMPLING_LINES_H
#define RF_FORMATS_COMMON_SAMPLING_LINES_H

#include "base/buffer.h"

typedef struct {
    /* Of the line that was taken last. */
    uint64_t offset;
    size_t number; /* counted from where reading began */
    bool lacks_newline;

    /* Of one piece of a file. Reading does not stop at its end, so that a record can be finished.
     */
    bool starts_inside;
    uint64_t end;

    bool broke_off;       /* the file could not be read or inflated to its end */
    bool unpacks_too_far; /* which is why it broke off */

    struct gzFile_s *stream;
    uint64_t most_bytes;
    rf_buffer window;
    bool has_escapes; /* in what has been read of the file */
    rf_span rest;
    uint64_t rest_offset;
} rf_lines;

rf_lines rf_lines_of(rf_span text);

/* Skips a byte-order mark, and colour codes. Release `lines` even on failure. */
bool rf_lines_open(rf_lines *lines, const char *path, rf_error *error);

/* Right after opening a file that is not gzip: goes to the first line that starts in that piece. */
void rf_lines_choose_piece(rf_lines *lines, uint64_t bytes, size_t piece, size_t piece_count);

void rf_lines_release(rf_lines *lines);

/* The line has no NULs at its start and no blanks at its end, and is valid until the next call.
 * Ends early on a stop. */
bool rf_lines_next(rf_lines *lines, rf_span *line);

#endif
