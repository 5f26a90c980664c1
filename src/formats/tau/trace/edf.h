/* The text of an .edf file, which says what the ids in a trace's records stand for. */
#ifndef RF_FORMATS_TAU_TRACE_EDF_H
#define RF_FORMATS_TAU_TRACE_EDF_H

#include "base/buffer.h"
#include "io/file_buffer.h"
#include "model/inputs.h"

/* Ids are looked up in an array, so lines with larger ones are refused. */
enum { RF_TAU_ID_LIMIT = 1 << 26 };

/* The ids of TAU's own events before merging. */
enum {
    RF_TAU_ID_INIT = 60000,
    RF_TAU_ID_FLUSH = 60001,
    RF_TAU_ID_CLOSE = 60003,
    RF_TAU_ID_WALL_CLOCK = 60005,
    RF_TAU_ID_SEND = 60007,
    RF_TAU_ID_RECEIVE = 60008,
};

/* In the files that rankfold writes, this is the event of records whose own definition was lost. */
#define RF_EDF_UNDEFINED "UNDEFINED_EVENT"

/*
 * In those files, this is the group of a user event whose name could be mistaken for "key | value".
 */
#define RF_EDF_NOT_METADATA "TAU_USER_EVENT"

/* In those files, this comment follows the heading of each rank's file. */
#define RF_EDF_CONVERTED "# Converted by rankfold\n"

#define RF_EDF_METADATA_MARK " | "

/* The spans point into the file's content. */
typedef struct {
    int32_t id;
    rf_span group;
    int64_t tag;
    rf_span name; /* as written, with any blanks */
    rf_span kind; /* EntryExit, TriggerValue, none or par */
} rf_edf_line;

/* All zeros is ready for use. One is reused for many files. */
typedef struct {
    rf_file_buffer content;
    rf_edf_line *lines;
    size_t count;
    size_t capacity;
} rf_edf;

void rf_edf_release(rf_edf *edf);

/* Loads all that is readable. Unless the state is RF_INPUT_OK, `damage` says what is wrong. */
rf_input_state rf_edf_load(rf_edf *edf, const char *path, rf_error *damage);

/* Whether the line is a user event named "key | value", rather than one that was measured. */
bool rf_edf_is_metadata(const rf_edf *edf, const rf_edf_line *line, bool is_merged);
bool rf_edf_looks_like_metadata(const rf_edf_line *line);

/* The lines that end every rank's file. */
enum { RF_EDF_STANDARD_LINES = 8 };
rf_edf_line rf_edf_standard_line(size_t position);

/*
 * Returns the id for the event at `position`. Ids count from 1, and skip those that TAU reserves.
 */
int32_t rf_edf_free_id(size_t position);

void rf_edf_print_heading(size_t line_count, rf_buffer *out);

#endif
