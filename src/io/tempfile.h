/*
 * Temporary files and directories that do not outlive their process. Each is on a list, so that a
 * signal handler can remove it. Each has its machine and process in its name, so that a later
 * process can remove it after SIGKILL.
 */
#ifndef RF_IO_TEMPFILE_H
#define RF_IO_TEMPFILE_H

#include "base/words.h"

#include <sys/types.h>

/*
 * Creates an empty file, or a directory if `mode` has S_IFDIR, whose path starts with `prefix`.
 * The umask applies. Returns the path, which the caller frees, or NULL with errno set.
 */
char *rf_tempfile_create(const char *prefix, mode_t mode);

/* Takes the path off the list, as it was renamed or has to stay. */
void rf_tempfile_keep(const char *path);

/* Removes the file or tree as far as possible, following no link, and takes it off the list. */
void rf_tempfile_remove(const char *path);

/* Removes all that this process has on the list. Safe in a signal handler. */
void rf_tempfile_remove_all(void);

/*
 * Lists this user's temporaries of that prefix whose process has ended. A process on another
 * machine cannot be asked, so its temporary counts only once unchanged for `idle_seconds`.
 */
rf_words rf_tempfile_find_abandoned(const char *prefix, time_t idle_seconds);

/*
 * Removes those temporaries. One from another machine must have been idle for a week, which is
 * longer than batch jobs may run.
 */
void rf_tempfile_clear_abandoned(const char *prefix);

#endif
