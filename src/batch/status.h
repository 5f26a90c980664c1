/*
 * Reports on an attempt: as text, as a file for programs, and as an exit status. Nothing here
 * communicates.
 */
#ifndef RF_BATCH_STATUS_H
#define RF_BATCH_STATUS_H

#include "batch/attempt.h"
#include "model/table.h"

/* Combines the outcomes of a run's steps into one. The caller frees its reason. */
rf_outcome rf_status_run_outcome(const rf_attempt *attempt, size_t run);

/* A row for each run and each final step. The caller releases it. */
rf_table rf_status_table(const rf_attempt *attempt);

/* Appends "5 runs: 3 done, 1 partial, 0 skipped, 1 failed". */
void rf_status_print_run_counts(const rf_attempt *attempt, rf_buffer *out);

/* True if all went well. Otherwise the error has the exit status and says why. */
bool rf_status_judge_attempt(const rf_attempt *attempt, rf_error *error);

/* Sets the error for an attempt that was stopped before it finished any step. Returns false. */
bool rf_status_fail_without_progress(const rf_attempt *attempt, rf_error *error);

bool rf_status_write(const rf_attempt *attempt, rf_status status, rf_error *error);

#endif
