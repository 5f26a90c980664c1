/*
 * Walks over what this process has of a part of a summary that grows with the run. Stored results
 * leave such parts in their file, from which they come in batches of bounded size; otherwise there
 * is one batch.
 */
#ifndef RF_MODEL_BATCHES_H
#define RF_MODEL_BATCHES_H

#include "model/summary.h"
#include "model/summary_parts.h"

/* The caller sets the members before `position`, and zeroes the rest. */
typedef struct {
    const rf_summary *summary;
    rf_summary_parts part; /* This is one of RF_PARTS_IN_BATCHES. */

    /* If `cells` is not NULL, only those cells of the values are needed, and others may be 0. */
    const size_t *cells;
    size_t cell_count;

    size_t position;
    rf_profile batch;
} rf_batches;

/* The open file behind stored results. */
typedef struct rf_batch_source {
    /* Fills the walk's empty batch and advances its position. It returns false at the end. */
    bool (*read)(rf_batches *batches);
    bool (*check)(const struct rf_batch_source *source, rf_error *error);
    void (*close)(struct rf_batch_source *source);
} rf_batch_source;

/*
 * Returns the next batch, which lasts until the next call. Use only its messages, its inputs, or
 * its locations with `first_location`. Call this until it returns NULL, which releases everything.
 */
const rf_profile *rf_batches_next(rf_batches *batches);

/* Local. False if damage has ended a walk early, so that nothing made from it may be shown. */
bool rf_batches_check(const rf_summary *summary, rf_error *error);

#endif
