/*
 * Deletes the files that an output replaces. A journal lies beside the output from before the first
 * file is deleted until after the last, so that a deletion can be finished after any kill. Nothing
 * here communicates.
 */
#ifndef RF_INPUT_DELETION_H
#define RF_INPUT_DELETION_H

#include "base/log.h"
#include "io/file_list.h"

/* All zeros is a deletion of nothing. */
typedef struct {
    rf_file_list files; /* by absolute path */
    char *directory;    /* of the last file, as it was given and with links resolved */
    char *resolved;
} rf_deletion;

/*
 * Adds a file, which is deleted only if it still has this stamp. With `takes_folder`, its folder is
 * deleted too if it is then empty.
 */
void rf_deletion_add(rf_deletion *deletion, const char *path, rf_file_stamp stamp,
                     bool takes_folder);

/*
 * Writes the journal and deletes the files. The journal is named after `output`, and is valid for
 * as long as `written` does not change.
 */
bool rf_deletion_run(rf_log *log, rf_deletion *deletion, const char *output, const char *written,
                     rf_error *error);

/*
 * Finishes the deletion in the journal of `output`, if that is still valid and concerns `input`;
 * NULL stands for any input. It sets `is_finished` if it did.
 */
bool rf_deletion_resume(rf_log *log, const char *input, const char *output, bool *is_finished,
                        rf_error *error);

void rf_deletion_release(rf_deletion *deletion);

#endif
