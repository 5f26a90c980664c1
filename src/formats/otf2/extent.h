/*
 * Checks a file before libotf2 reads it. Past the end of a truncated file, the library reads stale
 * bytes or loops for ever.
 */
#ifndef RF_FORMATS_OTF2_EXTENT_H
#define RF_FORMATS_OTF2_EXTENT_H

#include "base/error.h"
#include "base/text.h"

/* Whether a .def file can be read and ends as a whole one does. */
bool rf_otf2_has_ending(const char *path);

/* Fails if the anchor says that the events are not in plain files of a format that we know. */
bool rf_otf2_check_storage(rf_span anchor, const char *path, rf_error *error);

/* Whether an anchor has room for the properties that it claims, for which libotf2 allocates. */
bool rf_otf2_holds_its_properties(rf_span anchor);

#endif
