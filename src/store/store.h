/*
 * The folder .rankfold: a history of summaries by commit. docs/store.md gives its layout.
 * Nothing in this folder communicates.
 *
 * Files are written under another name, synced, then renamed, and an object is in place before an
 * index names it. So readers need no lock, and a kill leaves at worst something for `gc`.
 */
#ifndef RF_STORE_STORE_H
#define RF_STORE_STORE_H

#include "base/text.h"
#include "io/output.h"

#define RF_STORE_FOLDER ".rankfold"
#define RF_STORE_VERSION 1

/* All zeros is a store that is not open. */
typedef struct {
    char *work_tree;
    char *folder;
    bool is_locked;
    int lock;
} rf_store;

/*
 * Creates the store in the git work tree around the working directory, or adds what an existing one
 * lacks.
 */
bool rf_store_init(rf_store *store, bool *was_there, rf_error *error);

/*
 * Searches for the store from the working directory upwards. The caller closes it even on failure.
 */
bool rf_store_open(rf_store *store, rf_error *error);
void rf_store_close(rf_store *store);

/* Waits for other writers. The lock lasts until the store is closed or the process dies. */
bool rf_store_lock(rf_store *store, rf_error *error);

/* A path in the store, which the caller frees. */
char *rf_store_path(const rf_store *store, const char *format, ...) RF_PRINTF(2, 3);

/* The full id of `revision`, or of HEAD if it is NULL. The caller frees it. NULL on failure. */
char *rf_store_commit(const rf_store *store, const char *revision, rf_error *error);

/* A new directory in the store's tmp/, or NULL. The caller removes it and frees the name. */
char *rf_store_make_scratch(const rf_store *store, rf_error *error);

/* Makes the directory unless it is there. */
bool rf_store_make_directory(const char *path, rf_error *error);

/* Commits an output so that it outlasts a crash. */
bool rf_store_commit_durably(rf_output *output, rf_error *error);
bool rf_store_save_durably(const char *path, rf_span content, rf_error *error);

bool rf_store_is_hexadecimal(rf_span text);

#endif
