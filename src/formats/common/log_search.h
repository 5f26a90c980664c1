/* Finds a format's text behind a program's own output. */
#ifndef RF_FORMATS_COMMON_LOG_SEARCH_H
#define RF_FORMATS_COMMON_LOG_SEARCH_H

#include "formats/format.h"

/*
 * Searches the file's first 64 MB for `only`, or for any format if that is NULL. Returns the format
 * that comes first, and puts the lines around it in `stretch`; or returns NULL.
 */
const rf_format *rf_search_log(const char *path, const rf_format *only, rf_buffer *stretch);

#endif
