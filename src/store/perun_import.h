/* Brings the profiles of a Perun store into this one. The Perun store is only read. */
#ifndef RF_STORE_PERUN_IMPORT_H
#define RF_STORE_PERUN_IMPORT_H

#include "comm/context.h"
#include "store/store.h"

typedef struct {
    size_t registered;
    size_t pending;
    size_t failed;
} rf_import_counts;

/* `context` is of one process. Warns about what it cannot read, goes on, and fails at the end. */
bool rf_perun_import(const rf_context *context, rf_store *store, const char *perun,
                     rf_import_counts *counts, rf_error *error);

#endif
