/*
 * Which files a task's outputs were made from, so that they are never replaced by outputs made from
 * fewer. The manifest is stored beside the state database's entry. Nothing here communicates.
 */
#ifndef RF_BATCH_MANIFEST_H
#define RF_BATCH_MANIFEST_H

#include "batch/attempt.h"
#include "io/file_list.h"

/* The task's inputs as they are now, without the runs `left_out`, which may be NULL. */
rf_file_list rf_manifest_make(const rf_attempt *attempt, const rf_task *task, const bool *left_out);

/* How a task's inputs compare with those that its outputs were made from. */
typedef struct {
    bool is_known;     /* if not, only `read_now` is set */
    size_t read_now;   /* this and the next count files, and for a final step runs too */
    size_t lost;       /* of those read before; 0 if the inputs are merely other ones */
    char example[256]; /* the name of a lost one, or else of a shrunk one */
    bool has_shrunk_file;
    bool holds_all; /* the outputs are whole, and neither an option nor a file is new to them */
} rf_input_change;

rf_input_change rf_manifest_compare(const rf_job *job, const rf_task *task,
                                    const rf_file_list *now);

bool rf_manifest_exists(const rf_job *job, const rf_task *task);

/* Only the holder of the outputs' locks may call the next two. */

/* Stores the manifest of outputs that are about to be written, beside that of the old ones. */
bool rf_manifest_propose(const rf_job *job, const rf_task *task, rf_file_list *manifest,
                         rf_error *error);

/*
 * Makes the proposed manifest the valid one if its outputs were written, and drops it otherwise. If
 * `is_written` is false, as after a kill, the outputs themselves are examined to tell.
 */
bool rf_manifest_settle(const rf_job *job, const rf_task *task, bool is_written, rf_error *error);

#endif
