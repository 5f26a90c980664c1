/*
 * Recognises a directory that `export` wrote, so that it is read as the run from which it was made.
 */
#ifndef RF_INPUT_EXPORT_DIR_H
#define RF_INPUT_EXPORT_DIR_H

#include "input/source_list.h"

/*
 * Returns whether `export` copies a file unchanged: one that holds a whole run, and is compressed
 * or would gain little from it.
 */
bool rf_export_dir_takes_as_is(const char *path);

/* Whether a directory has no file that `export` would have packed. */
bool rf_export_dir_is_one(const rf_source_list *files);

/* The format in an archive that `export` packed. NULL for any other file. */
const rf_format *rf_export_dir_packed_format(const char *path);

/* The preference that the file's content had in the run. */
rf_preference rf_export_dir_preference(const rf_source *source);

#endif
