/* Brings one task's outputs up to date. */
#ifndef RF_BATCH_TASK_H
#define RF_BATCH_TASK_H

#include "batch/attempt.h"

/*
 * Collective in `group`. Performs the task unless it is up to date, and sets its outcome on all
 * processes of the group. Earlier tasks must have their outcomes.
 */
void rf_task_perform(rf_attempt *attempt, const rf_comm *group, size_t task);

#endif
