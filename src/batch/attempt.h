/* One execution of a job: what is known about its runs, and the outcome of each task so far. */
#ifndef RF_BATCH_ATTEMPT_H
#define RF_BATCH_ATTEMPT_H

#include "batch/plan.h"
#include "batch/schedule.h"
#include "batch/sizing.h"
#include "batch/state_db.h"

typedef struct {
    bool force; /* replace outputs that this job did not make */
    bool redo;  /* take nothing as up to date */

    /* With a `part_count`, do only the runs of one part, counted from 0, and no final step. */
    size_t part;
    size_t part_count;
} rf_attempt_request;

typedef struct {
    uint64_t stamp; /* of its files */
    rf_demand demand;
    size_t steps_left;
    bool was_interrupted;
    bool is_stray; /* it turned out not to be a run */
} rf_run_scan;

/* All zeros is an attempt that was not begun. */
typedef struct {
    rf_attempt_request request;
    const rf_comm *comm;
    rf_log *log; /* on every process, since each may lead a run */
    const rf_command *const *commands;
    double started;

    rf_plan plan;
    rf_run_scan *scans; /* for each run */
    rf_slot *slots;     /* for each run of this part; `load` is the run */
    size_t slot_count;

    rf_locks locks;
    rf_outcome *outcomes; /* for each task */
} rf_attempt;

/*
 * Collective. Plans the tasks, scans the runs and schedules them, without writing anything. Release
 * the attempt even on failure.
 */
bool rf_attempt_prepare(rf_attempt *attempt, const rf_job *job, rf_error *error);

/*
 * Collective. Performs the tasks. It fails only if no work could start; a task's own failure is
 * recorded in its outcome.
 */
bool rf_attempt_work(rf_attempt *attempt, rf_error *error);

void rf_attempt_release(rf_attempt *attempt);

#endif
