/*
 * The lines of a text in memory, or of a file of any size, which may be gzip. A file's lines are
 * not decoded: they repeat a few names millions of times, and each is decoded when it is stored.
 */
#ifndef RF_IO_LINES_H
#define RF_IO_LINES_H

#include "io/gz_reader.h"

typedef struct {
    const char *path; /* of the file that they come from, or NULL */

    /* These describe the line that was taken last. */
    uint64_t offset;
    size_t number; /* counted from where reading began */
    bool lacks_newline;

    /*
     * These describe the chosen piece of a file. Reading does not stop at its end, so that a record
     * can be finished.
     */
    bool starts_inside;
    uint64_t end;

    rf_gz_reader input; /* see its `damage`; for a text in memory, it has only a window */
    bool has_escapes;   /* in what has been read of the file */
} rf_lines;

rf_lines rf_lines_of(rf_span text);

/* Skips a byte-order mark, and colour codes. Release `lines` even on failure. */
bool rf_lines_open(rf_lines *lines, const char *path, rf_error *error);

/*
 * Call this right after opening a file that is not gzip. It goes to the first line that starts at
 * or after the byte `first`. For the last piece of a file, `end` is UINT64_MAX.
 */
void rf_lines_choose_piece(rf_lines *lines, uint64_t first, uint64_t end);

void rf_lines_release(rf_lines *lines);

/* The line has no NULs at its start and no blanks at its end, and is valid until the next call.
 * Ends early on a stop. */
bool rf_lines_next(rf_lines *lines, rf_span *line);

#endif
