/* What to tell the user of files that no reader claims. */
#ifndef RF_INPUT_UNKNOWN_FILES_H
#define RF_INPUT_UNKNOWN_FILES_H

#include "formats/format.h"

/* The format that rankfold writes under such a name and does not read, or NULL. */
const rf_format *rf_unknown_files_viewer_format_of(const char *path);

/* Why the first of them with a telling name is not read, or NULL. The caller frees it. */
char *rf_unknown_files_explain(rf_sources files);

/*
 * Sets the error to that reason if there is one, or else to the problem with `path` and the list of
 * readable formats. It returns false.
 */
bool rf_unknown_files_fail(const char *path, const char *problem, rf_sources files,
                           rf_error *error);

#endif
