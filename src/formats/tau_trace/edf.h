/* The text of an .edf file, which says what the ids in a trace's records stand for. */
#ifndef RF_FORMATS_TAU_TRACE_EDF_H
#define RF_FORMATS_TAU_TRACE_EDF_H

#include "base/content.h"
#include "model/inputs.h"

/* Ids are looked up in an array, so lines with larger ones are refused. */
enum { RF_TAU_ID_LIMIT = 1 << 26 };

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
    rf_content content;
    rf_edf_line *lines;
    size_t count;
    size_t capacity;
} rf_edf;

void rf_edf_release(rf_edf *edf);

/* Loads all that is readable. Unless the state is RF_INPUT_OK, `damage` says what is wrong. */
rf_input_state rf_edf_load(rf_edf *edf, const char *path, rf_error *damage);

#endif
