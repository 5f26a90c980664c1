/* What to tell the user of files that no reader claims. */
#ifndef RF_PIPELINE_UNKNOWN_FILES_H
#define RF_PIPELINE_UNKNOWN_FILES_H

#include "formats/format.h"

/* The format that rankfold writes under such a name and does not read, or NULL. */
const rf_format *rf_viewer_format_of(const char *path);

/* Why the first of them with a telling name is not read, or NULL. The caller frees it. */
char *rf_explain_unknown(rf_sources files);

/* Gives that reason, or else the problem with `path` and the formats that are read. Returns false.
 */
bool rf_fail_unknown(const char *path, const char *problem, rf_sources files, rf_error *error);

#endif
