/*
 * Implements --remove-inputs, which deletes the raw files once an output is known to hold all that
 * they did.
 */
#ifndef RF_INPUT_REMOVE_H
#define RF_INPUT_REMOVE_H

#include "input/discover.h"
#include "io/file_list.h"

/* All zeros is a removal that was not begun. Only the first process's content counts. */
typedef struct {
    const rf_discovery *discovery;
    const char *output;  /* as the user named it */
    rf_file_list stamps; /* from before the files were read */
    rf_buffer reasons;   /* why the inputs must stay */
} rf_removal;

/*
 * Collective. If a kill interrupted the removal that followed the writing of `output`, finishes it
 * and sets `is_finished`; the command then has nothing left to do. `input` is the command's first
 * input, or NULL for any.
 */
bool rf_remove_resume(const rf_context *context, const char *input, const char *output,
                      bool *is_finished, rf_error *error);

/*
 * Collective. Records the state of the input files, so call it before any is read. `discovery` and
 * `output` must outlive `removal`.
 */
void rf_remove_begin(const rf_comm *comm, const rf_discovery *discovery, const char *output,
                     rf_removal *removal);

/* Adds a reason for the inputs to stay. Only a call on the first process counts. */
void rf_remove_forbid(rf_removal *removal, const char *format, ...) RF_PRINTF(2, 3);

/*
 * Collective. Adds damage as a reason to keep the inputs unless they are `complete`. It returns
 * true if there is no reason to keep them.
 */
bool rf_remove_is_allowed(const rf_comm *comm, rf_removal *removal, bool complete);

/*
 * Collective. Writes the output through to the disk. Call it before the output is read back or
 * renamed.
 */
bool rf_remove_sync_output(const rf_comm *comm, const char *temporary, rf_error *error);

/*
 * Collective. Removes the files that the first process lists in `inputs`, for which the finished
 * file or directory `written` stands. If there is a reason to keep them, or one has changed since
 * the removal was begun, warns instead. A companion stays for as long as a file that needs it does.
 * A folder that belongs to the format goes when it is empty.
 */
bool rf_remove_finish(const rf_context *context, rf_removal *removal, const rf_inputs *inputs,
                      const char *written, rf_error *error);

void rf_remove_release(rf_removal *removal);

#endif
