/* Registers results for a commit, and unregisters them. */
#ifndef RF_STORE_REGISTRY_H
#define RF_STORE_REGISTRY_H

#include "comm/context.h"
#include "model/metadata.h"
#include "store/index.h"

typedef struct {
    const char *commit;         /* a full id */
    const char *label;          /* NULL for the run's name */
    const char *name;           /* NULL for the file's */
    int64_t time;               /* 0 for now */
    bool force;                 /* even if the result comes from another commit */
    bool keep;                  /* a pending file */
    const rf_metadata *options; /* of the command, for a selection; may be NULL */
} rf_add_request;

/* Registers a summary, or any other input once it is summarized. `context` is of one process. */
bool rf_registry_add(const rf_context *context, rf_store *store, const char *path,
                     rf_add_request request, rf_error *error);

/* Unregisters what the words name: tags, file names or labels. Either all are found, or nothing
 * changes. */
bool rf_registry_remove(rf_log *log, rf_store *store, const char *commit, const char *const *words,
                        size_t word_count, rf_error *error);

#endif
