/* What work is expected to cost, for the schedule and for sbatch. docs/slurm.md has the rule. */
#ifndef RF_BATCH_SIZING_H
#define RF_BATCH_SIZING_H

#include "input/discover.h"

/* The expected cost of one step on one run. */
typedef struct {
    double bytes;
    double seconds;        /* on one process */
    double serial_seconds; /* added to those, and not shortened by more processes */
    double memory;         /* in bytes, which the processes share */
    size_t min_processes;
    size_t max_processes;
} rf_demand;

/* Looks at a run's files, without communicating. On failure, gives the demand of an empty run. */
bool rf_sizing_measure_demand(rf_input_request input, rf_demand *demand, rf_error *error);

/*
 * Like rf_sizing_measure_demand(), but for a summary it estimates the run from which the summary
 * was made.
 */
bool rf_sizing_measure_example(const char *path, rf_demand *demand, rf_error *error);

/* What to ask of Slurm. */
typedef struct {
    size_t tasks;
    size_t megabytes; /* for each task */
    size_t minutes;
} rf_size;

/*
 * Sizes a job whose runs go through `steps` steps and are divided among `parts` jobs. If `tasks` is
 * 0, their number is chosen.
 */
rf_size rf_sizing_size_job(const rf_demand *runs, size_t run_count, size_t steps, size_t parts,
                           size_t tasks);

#endif
