/* Finds out what is up to date, and how much work the rest is. */
#ifndef RF_PIPELINE_JOB_SURVEY_H
#define RF_PIPELINE_JOB_SURVEY_H

#include "pipeline/job/attempt.h"

/*
 * Collective; each process looks at some of the runs. Fills in their surveys. The outcome of each
 * task that is up to date gets `has_output` on the process that looked, until it is performed.
 */
void rf_survey_runs(rf_attempt *attempt, const size_t *runs, size_t count);

/* Of what the run's first step reads. False if nothing there can be read. */
bool rf_measure_run(const rf_plan *plan, size_t run, rf_demand *demand, rf_error *error);

/* A hash of a task's command, options and inputs, without the runs `left_out` (may be NULL). */
uint64_t rf_recipe_of(const rf_attempt *attempt, const rf_task *task, const bool *left_out);

/* Whether the outputs were made from this recipe and are still whole. If so, sets the outcome. */
bool rf_is_up_to_date(const rf_attempt *attempt, const rf_task *task, uint64_t recipe,
                      rf_outcome *outcome);

#endif
