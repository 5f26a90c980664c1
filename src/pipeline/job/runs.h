/* Finds the runs that a job's patterns match, and names them. */
#ifndef RF_PIPELINE_JOB_RUNS_H
#define RF_PIPELINE_JOB_RUNS_H

#include "pipeline/job/job.h"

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
 * Collective; the first process looks. The order is that of the patterns, then of the names, with
 * numbers by value. There may be no runs at all.
 */
void rf_runs_find(const rf_context *context, const rf_job *job, rf_runs *runs);
void rf_runs_release(rf_runs *runs);

#endif
