/* A commit and its ancestors, as git has them. */
#ifndef RF_STORE_HISTORY_H
#define RF_STORE_HISTORY_H

#include "base/buffer.h"
#include "base/strings.h"
#include "store/store.h"

/* The texts point into the history. */
typedef struct {
    const char *id;
    const char *parents; /* ids, joined by blanks */
    const char *date;
    const char *subject;
} rf_commit;

/* All zeros is an empty history. A commit comes before its parents. */
typedef struct {
    rf_commit *commits;
    size_t count;
    rf_strings ids; /* numbered like the commits */
    rf_buffer text;
} rf_history;

/* The caller releases it in any case. */
bool rf_history_read(const rf_store *store, const char *commit, rf_history *history,
                     rf_error *error);
void rf_history_release(rf_history *history);

/*
 * Returns all commits in the order of their distance from the first one, with first parents before
 * the others. The caller frees the array.
 */
uint32_t *rf_history_by_distance(const rf_history *history);

#endif
