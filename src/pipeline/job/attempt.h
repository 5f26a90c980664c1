/* One go at a job: what is known about its runs, and what has become of each task so far. */
#ifndef RF_PIPELINE_JOB_ATTEMPT_H
#define RF_PIPELINE_JOB_ATTEMPT_H

#include "pipeline/job/ledger.h"
#include "pipeline/job/plan.h"
#include "pipeline/job/schedule.h"
#include "pipeline/job/sizing.h"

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
    bool is_stray; /* no run at all */
} rf_run_survey;

/* All zeros is an attempt that was not begun. */
typedef struct {
    rf_attempt_request request;
    const rf_comm *comm;
    rf_log *log; /* on every process, since each may lead a run */
    const rf_command *const *commands;
    double started;

    rf_plan plan;
    rf_run_survey *surveys; /* for each run */
    rf_slot *slots;         /* for each run of this part; `load` is the run */
    size_t slot_count;

    rf_locks locks;
    rf_outcome *outcomes; /* for each task */
} rf_attempt;

/* Collective. Plans, surveys and schedules, writing nothing. Release it even on failure. */
bool rf_attempt_prepare(rf_attempt *attempt, const rf_job *job, rf_error *error);

/* Collective. Fails only if no work could start: a task's failure is in its outcome. */
bool rf_attempt_work(rf_attempt *attempt, rf_error *error);

void rf_attempt_release(rf_attempt *attempt);

#endif
