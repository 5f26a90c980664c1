/*
 * What an output directory remembers: for each output, which job made it and from what. Outputs
 * go by their names below that directory. Nothing here communicates.
 */
#ifndef RF_PIPELINE_JOB_LEDGER_H
#define RF_PIPELINE_JOB_LEDGER_H

#include "pipeline/job/job.h"
#include "pipeline/job/outcome.h"

typedef struct {
    char *job;           /* NULL if there is no entry; empty if a kill cut the entry short */
    char *output;        /* may be NULL */
    rf_step_state state; /* pending from the start of the step to its end */
    char *reason;
    uint64_t recipe; /* a hash of the command, its options and its inputs */
    uint64_t shape;  /* of the output */
} rf_ledger_entry;

/* The caller releases it. */
rf_ledger_entry rf_ledger_read(const rf_job *job, const char *output);
void rf_ledger_entry_release(rf_ledger_entry *entry);

/* Only under the output's lock. */
bool rf_ledger_write(const rf_job *job, const char *output, const rf_outcome *outcome,
                     uint64_t recipe, rf_error *error);
void rf_ledger_forget(const rf_job *job, const char *output);

/* The system drops these locks when a process dies, so none is ever stale. All zeros is closed. */
typedef struct {
    bool is_open;
    int descriptor;
    bool is_unsupported; /* by the file system; every lock is then granted */
} rf_locks;

/* Creates the output directory and its ledger if need be. Close the locks even on failure. */
bool rf_locks_open(rf_locks *locks, const rf_job *job, rf_error *error);
void rf_locks_close(rf_locks *locks);

/* Takes all of them, or none if another process has one. */
bool rf_locks_try(const rf_locks *locks, const rf_words *outputs);
void rf_locks_drop(const rf_locks *locks);

/* For an output that nobody holds for long: no signal ends this wait. */
void rf_locks_wait(const rf_locks *locks, const char *output);

/* Clears the leftovers of every unfinished output that is not locked, even if no step makes it. */
void rf_ledger_sweep(const rf_job *job, const rf_locks *locks);

#endif
