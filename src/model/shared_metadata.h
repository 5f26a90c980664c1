/*
 * TAU repeats some 80 settings for every rank. Until a profile is unified, locations that repeat
 * settings point to one list of them, which would otherwise take as much memory as their values.
 */
#ifndef RF_MODEL_SHARED_METADATA_H
#define RF_MODEL_SHARED_METADATA_H

#include "model/metadata.h"

/* One list, and through `earlier` all that were made before it. */
typedef struct rf_shared_metadata {
    rf_metadata settings;
    struct rf_shared_metadata *earlier;
} rf_shared_metadata;

/* Frees all the lists, and sets `latest` to NULL. */
void rf_shared_metadata_release(rf_shared_metadata **latest);

/*
 * Takes out of `own` what later locations are likely to repeat, and returns the list that holds it,
 * or NULL. That list is `latest`, which starts as NULL and may be replaced by a new one. All
 * keys must be from one pool of strings.
 */
const rf_metadata *rf_shared_metadata_take(rf_shared_metadata **latest, rf_metadata *own);

#endif
