/* Puts a new result among the store's pending ones. */
#ifndef RF_STORE_PENDING_H
#define RF_STORE_PENDING_H

#include "base/log.h"
#include "store/store.h"

/* A name in pending/ for the summary of `input`, which no other task picks. The caller frees it. */
char *rf_pending_path(const rf_store *store, const char *input, rf_error *error);

/*
 * Call this once the pending summary is written. If the settings say so, it registers the summary
 * for its origin, or else for HEAD.
 */
bool rf_pending_settle(rf_log *log, rf_store *store, const char *path, rf_error *error);

#endif
