/* Splits an .evt file into records and gives each its time. */
#ifndef RF_FORMATS_OTF2_DECODE_H
#define RF_FORMATS_OTF2_DECODE_H

#include "formats/otf2/events.h"
#include "io/file.h"

/*
 * Passes every undamaged record to `translator`. `damage` is set unless the result is RF_INPUT_OK.
 * It stops early if the translator's sink fails.
 */
rf_input_state rf_otf2_decode(const rf_file *file, uint64_t chunk_bytes,
                              rf_otf2_translator *translator, rf_error *damage);

#endif
