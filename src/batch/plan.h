/*
 * A job's steps applied to its runs: every command line, and which task reads which other task's
 * output.
 */
#ifndef RF_BATCH_PLAN_H
#define RF_BATCH_PLAN_H

#include "batch/runs.h"

/* A step's value after the run was substituted and the path resolved. */
typedef struct {
    const rf_step_value *source;
    char *text;
    uint32_t run;    /* that was put in, or RF_NONE */
    uint32_t writer; /* the earlier task whose output it names, or RF_NONE */
} rf_task_value;

/* One step for one run, or a final step for all of them. */
typedef struct {
    const rf_step *step;
    uint32_t run; /* RF_NONE for a final step */
    rf_task_value *values;
    size_t value_count;
    size_t value_capacity;
    rf_words outputs; /* below the output directory; never empty; what it prints is the last */
} rf_task;

/* All zeros is an empty plan. It is the same on every process. */
typedef struct {
    const rf_job *job;
    rf_runs runs;
    rf_task *tasks; /* by run and step, then the final ones */
    size_t task_count;
} rf_plan;

/*
 * Collective. Finds the runs, and refuses a job whose outputs would collide. The caller releases
 * the plan even on failure.
 */
bool rf_plan_make(const rf_context *context, const rf_job *job, rf_plan *plan, rf_error *error);
void rf_plan_release(rf_plan *plan);

/* Whether every step's inputs exist or will be written, and are as many as it can take. */
bool rf_plan_check_inputs(const rf_plan *plan, rf_error *error);

/* The first task of a run. After the last run come the final tasks. */
static inline size_t rf_plan_first_task(const rf_plan *plan, size_t run)
{
    return run * plan->job->run_step_count;
}

/* Whether the value is the run itself. */
bool rf_plan_is_whole_run(const rf_task_value *value);

/*
 * Returns the task's command line, without the runs that are marked in `left_out`, which may be
 * NULL.
 */
rf_words rf_plan_task_words(const rf_task *task, const bool *left_out);

#endif
