/* The results that are registered for one commit, and those that are still pending. */
#ifndef RF_STORE_INDEX_H
#define RF_STORE_INDEX_H

#include "base/strings.h"
#include "store/store.h"

typedef struct {
    const char *name;   /* of the file */
    const char *label;  /* results of one label are repetitions, and compare across commits */
    const char *object; /* "" while it is pending */
    int64_t time;       /* nanoseconds since 1970 */
} rf_entry;

/* All zeros is an empty list. The newest comes first, as tags count. It owns the strings. */
typedef struct {
    rf_entry *items;
    size_t count;
    size_t capacity;
    rf_strings strings;
} rf_entries;

void rf_entries_release(rf_entries *entries);

/* Copies the strings. */
void rf_entries_add(rf_entries *entries, rf_entry entry);

/* Each fills an empty list, which the caller releases in any case. */
bool rf_index_read(const rf_store *store, const char *commit, rf_entries *entries, rf_error *error);
bool rf_pending_read(const rf_store *store, rf_entries *entries, rf_error *error);

/* The store must have been locked since the index was read. */
bool rf_index_write(const rf_store *store, const char *commit, const rf_entries *entries,
                    rf_error *error);

/* The ids of the commits that have an index. */
bool rf_indexed_commits(const rf_store *store, rf_strings *commits, rf_error *error);

#endif
