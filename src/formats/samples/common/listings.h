/*
 * Annotated listings repeat, in more detail, samples that a recording of the same rank also holds.
 * They also repeat each other, and themselves. These count every sample once.
 */
#ifndef RF_FORMATS_SAMPLES_COMMON_LISTINGS_H
#define RF_FORMATS_SAMPLES_COMMON_LISTINGS_H

#include "formats/samples/common/sample_tally.h"

/* All zeros is an empty set of listings. */
typedef struct {
    rf_sample_tally tally;
    rf_strings row_keys; /* one for each row of the tally's samples, as are the sources */
    const char **sources;
    size_t source_capacity;
    rf_strings places; /* like the keys, but the same for all kinds of core */
    rf_map place_rows;
} rf_listings;

void rf_listings_release(rf_listings *listings);

/* Fails if an instruction is listed with two different counts. `source` is borrowed. */
bool rf_listings_add(rf_listings *listings, const rf_sample_tally *listing, const char *source,
                     rf_error *error);

/* For a rank with no recording: gives the tally a flat profile of the listed symbols. */
void rf_listings_count_symbols(rf_listings *listings);

/*
 * Appends the rows of both to `samples`. Where both have a symbol, the listed counts are kept,
 * under the recording's names.
 */
void rf_listings_join(const rf_listings *listings, const rf_table *recorded, rf_table *samples);

#endif
