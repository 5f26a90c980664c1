/* Checking the whole store, and freeing what nothing refers to. */
#ifndef RF_STORE_UPKEEP_H
#define RF_STORE_UPKEEP_H

#include "base/log.h"
#include "store/store.h"

typedef struct {
    size_t commits;
    size_t objects;
} rf_store_size;

/* Warns about each fault, and fails if there was any. */
bool rf_upkeep_verify(rf_log *log, const rf_store *store, rf_store_size *checked, rf_error *error);

/* Removes unregistered objects, and what killed processes left. Refuses if an index is damaged. */
bool rf_upkeep_collect_garbage(rf_store *store, size_t *removed, rf_error *error);

#endif
