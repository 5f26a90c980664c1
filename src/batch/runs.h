/* Finds the runs that a job's patterns match, and names them. */
#ifndef RF_BATCH_RUNS_H
#define RF_BATCH_RUNS_H

#include "batch/job.h"

typedef struct {
    const char *name;
    const char *path;      /* as seen from the working directory */
    const char *in_output; /* its name below the output directory, or "" if it lies elsewhere */
    bool may_be_stray;     /* a file that a wildcard matched among directories */
} rf_run;

/* All zeros is an empty list. It owns all the strings. */
typedef struct {
    rf_run *items;
    size_t count;
    size_t capacity;
    rf_strings strings;
} rf_runs;

/*
 * Collective. The first process matches the patterns, and all get the list, which may be empty. It
 * is sorted by pattern and then by name, with numbers compared by value.
 */
void rf_runs_find(const rf_context *context, const rf_job *job, rf_runs *runs);
void rf_runs_release(rf_runs *runs);

#endif
