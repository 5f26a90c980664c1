/* Brings one task's outputs up to date. */
#ifndef RF_PIPELINE_JOB_TASK_H
#define RF_PIPELINE_JOB_TASK_H

#include "pipeline/job/attempt.h"

/* Collective in `group`. Sets the task's outcome on all of it. Earlier tasks must have theirs. */
void rf_perform_task(rf_attempt *attempt, const rf_comm *group, size_t task);

#endif
