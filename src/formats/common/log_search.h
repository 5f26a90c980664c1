/* Finds a format's text in a log, after the program's own output. */
#ifndef RF_FORMATS_COMMON_LOG_SEARCH_H
#define RF_FORMATS_COMMON_LOG_SEARCH_H

#include "formats/format.h"

/*
 * Whether `test` holds for what any one rank wrote in the file's first 64 MB. A format that is only
 * guessed from the shape of some lines asks this, since the rest of the file may contradict them.
 */
bool rf_log_search_matches(const char *path, bool (*test)(rf_span text));

/*
 * Searches the file's first 64 MB for the format `only`, or, if that is NULL, for any format that
 * claims the file. It returns the format that comes first and puts the surrounding lines in
 * `range`, or else returns NULL.
 */
const rf_format *rf_log_search_find(const char *path, const rf_format *only, rf_buffer *range);

#endif
