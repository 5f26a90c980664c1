/*
 * The state database of an output directory, which records for each output which job made it and
 * from what. Outputs are named relative to that directory. Nothing here communicates.
 */
#ifndef RF_BATCH_STATE_DB_H
#define RF_BATCH_STATE_DB_H

#include "batch/job.h"
#include "batch/outcome.h"

typedef struct {
    char *job;           /* NULL if there is no entry; empty if a kill cut the entry short */
    char *output;        /* may be NULL */
    rf_step_state state; /* pending from the start of the step to its end */
    char *reason;
    uint64_t task_hash; /* a hash of the command, its options and its inputs */
    uint64_t shape;     /* of the output */
} rf_state_db_entry;

/* The path of the output's entry, followed by `ending`. The caller frees it. */
char *rf_state_db_path(const rf_job *job, const char *output, const char *ending);

/* The caller releases it. */
rf_state_db_entry rf_state_db_read(const rf_job *job, const char *output);
void rf_state_db_entry_release(rf_state_db_entry *entry);

/* Call these only while holding the output's lock. */
bool rf_state_db_write(const rf_job *job, const char *output, const rf_outcome *outcome,
                       uint64_t task_hash, rf_error *error);
void rf_state_db_forget(const rf_job *job, const char *output);

/* The system drops these locks when a process dies, so none is ever stale. All zeros is closed. */
typedef struct {
    bool is_open;
    int descriptor;
    bool is_unsupported; /* by the file system; every lock is then granted */
} rf_locks;

/* Creates the output directory and its state database if need be. Close the locks even on failure.
 */
bool rf_locks_open(rf_locks *locks, const rf_job *job, rf_error *error);
void rf_locks_close(rf_locks *locks);

/* Locks all the outputs, or none if another process holds one of the locks. */
bool rf_locks_try(const rf_locks *locks, const rf_words *outputs);
void rf_locks_drop(const rf_locks *locks);

/*
 * Waits for one output's lock. No signal ends the wait, so use it only for locks that are held
 * briefly.
 */
void rf_locks_wait(const rf_locks *locks, const char *output);

/* Clears the leftovers of every unfinished output that is not locked, even if no step makes it. */
void rf_state_db_sweep(const rf_job *job, const rf_locks *locks);

#endif
