/* What work is expected to cost, for the schedule and for sbatch. docs/clusters.md has the rule. */
#ifndef RF_PIPELINE_JOB_SIZING_H
#define RF_PIPELINE_JOB_SIZING_H

#include "pipeline/discover.h"

/* Of one step on one run. */
typedef struct {
    double bytes;
    double seconds;        /* on one process */
    double serial_seconds; /* further ones, which more processes do not shorten */
    double memory;         /* in bytes, which the processes share */
    size_t least_processes;
    size_t most_processes;
} rf_demand;

/* Looks at a run's files, without communicating. On failure, gives the demand of an empty run. */
bool rf_measure_demand(rf_input_request input, rf_demand *demand, rf_error *error);

/* The same, but a summary stands for the run that it was made from. */
bool rf_measure_example(const char *path, rf_demand *demand, rf_error *error);

/* What to ask of Slurm. */
typedef struct {
    size_t tasks;
    size_t megabytes; /* for each task */
    size_t minutes;
} rf_size;

/* For runs that go through `steps` steps, shared among `parts` jobs. `tasks` is 0 to choose it. */
rf_size rf_size_job(const rf_demand *runs, size_t run_count, size_t steps, size_t parts,
                    size_t tasks);

#endif
