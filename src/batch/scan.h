/* Finds out what is up to date, and how much work the rest is. */
#ifndef RF_BATCH_SCAN_H
#define RF_BATCH_SCAN_H

#include "batch/attempt.h"

/*
 * Collective. Each process examines some of the runs and fills in their scans. A task that is up to
 * date gets `has_output` in its outcome; until it is performed, only the process that examined it
 * knows that.
 */
void rf_scan_runs(rf_attempt *attempt, const size_t *runs, size_t count);

/*
 * Estimates the demand of what the run's first step reads. It returns false if nothing there can be
 * read.
 */
bool rf_scan_measure_run(const rf_plan *plan, size_t run, rf_demand *demand, rf_error *error);

/* A hash of a task's command, options and inputs, without the runs `left_out` (may be NULL). */
uint64_t rf_scan_task_hash(const rf_attempt *attempt, const rf_task *task, const bool *left_out);

/* A hash of a step's command and of its values as the job file has them. */
uint64_t rf_scan_options_hash(const rf_step *step);

/* Whether the outputs were made from this task hash and are still whole. If so, sets the outcome.
 */
bool rf_scan_is_up_to_date(const rf_attempt *attempt, const rf_task *task, uint64_t task_hash,
                           rf_outcome *outcome);

#endif
