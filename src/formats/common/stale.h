/*
 * Tells the files that an earlier run left behind from those of the latest, by the times that they
 * record. A rerun with fewer ranks or threads overwrites only some. Nothing here communicates.
 */
#ifndef RF_FORMATS_COMMON_STALE_H
#define RF_FORMATS_COMMON_STALE_H

#include "base/log.h"

#include <stddef.h>
#include <stdint.h>

/* When one location ran, in microseconds since 1970 on its host's clock. */
typedef struct {
    int32_t rank;
    int32_t thread;
    double start;     /* 0 if it is unknown */
    double end;       /* the latest time at which it is known to have run */
    bool is_end_sure; /* false if it may have run on after that */
    uint64_t host;    /* from rf_stale_host_id() */
    bool is_stale;    /* the result */
} rf_lifetime;

/* A number for a host's name; 0 if the name does not tell one host from another. */
uint64_t rf_stale_host_id(const char *name);

/* False if no location ended before a rank began. This does not look at the hosts. */
bool rf_stale_is_possible(const rf_lifetime *items, size_t count);

/*
 * Sets `is_stale` in `items`, which are sorted by rank and thread. Returns a text that names the
 * stale ones and the evidence, which the caller frees, or NULL if there are none. Warns about
 * ranks that it keeps only because a wrong clock would explain their times.
 */
char *rf_stale_mark(rf_log *log, rf_lifetime *items, size_t count);

#endif
