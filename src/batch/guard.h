/* Keeps a task from replacing its outputs by ones made from fewer of the same inputs. */
#ifndef RF_BATCH_GUARD_H
#define RF_BATCH_GUARD_H

#include "batch/manifest.h"

/* An outdated task, and what is known of it. Nothing here communicates or writes. */
typedef struct {
    const rf_attempt *attempt;
    const rf_task *task;
    const bool *left_out; /* may be NULL */
    rf_file_list manifest;
    rf_input_change change;
    char *output; /* the path of the first, or NULL if there is nothing to guard */
} rf_guard;

rf_guard rf_guard_create(const rf_attempt *attempt, const rf_task *task, const bool *left_out);
void rf_guard_release(rf_guard *guard);

/*
 * Returns whether the outputs can stay as they are, because inputs have only disappeared. If so, it
 * sets the outcome.
 */
bool rf_guard_keeps_outputs(const rf_guard *guard, rf_log *log, rf_outcome *outcome);

/* Fails unless the outputs may be replaced. */
bool rf_guard_check(const rf_guard *guard, rf_error *error);

/*
 * Returns whether the step must fail on damage, because an input is smaller than it was and may
 * have been truncated.
 */
bool rf_guard_wants_strict(const rf_guard *guard);

/* Adds that reason to the error of a step that failed because of it. */
void rf_guard_explain_strict(const rf_guard *guard, rf_error *error);

/*
 * Writes a manifest for outputs that are up to date but have none. The caller must hold their
 * locks.
 */
bool rf_guard_adopt(const rf_attempt *attempt, const rf_task *task, const bool *left_out,
                    rf_error *error);

#endif
