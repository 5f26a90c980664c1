/*
 * How much of an OTF2 file is intact. libotf2 cannot tell: past a cut it delivers stale bytes as
 * events, or loops for ever.
 */
#ifndef RF_FORMATS_OTF2_EXTENT_H
#define RF_FORMATS_OTF2_EXTENT_H

#include "base/file.h"
#include "base/text.h"

typedef struct {
    uint64_t event_count;
    bool is_whole;
} rf_otf2_extent;

/* Walks the last chunk of an .evt file. */
bool rf_otf2_measure_events(const rf_file *file, uint64_t chunk_bytes, rf_otf2_extent *extent,
                            rf_error *error);

/* Whether a .def file can be read and ends as a whole one does. */
bool rf_otf2_has_ending(const char *path);

/* Whether an anchor has room for the properties that it claims, for which libotf2 allocates. */
bool rf_otf2_holds_its_properties(rf_span anchor);

#endif
