/*
 * One file made of each process's bytes in turn, where no process knows its size beforehand.
 * The first writes in place. The others fill a nameless file beside it, and copy that at the end.
 */
#ifndef RF_FORMATS_COMMON_SPOOL_H
#define RF_FORMATS_COMMON_SPOOL_H

#include "base/file.h"
#include "parallel/comm.h"

typedef struct {
    const rf_comm *comm;
    const char *path;
    rf_file part;
    uint64_t bytes;
} rf_spool;

/* Call rf_spool_finish() even on failure. */
bool rf_spool_open(rf_spool *spool, const rf_comm *comm, const char *path, rf_error *error);

bool rf_spool_write(rf_spool *spool, rf_span data, rf_error *error);

/* Collective. Joins the parts if `ok` on all processes. The caller agrees on the result. */
bool rf_spool_finish(rf_spool *spool, bool ok, rf_error *error);

#endif
