/* Asks the program `git`, which is started directly, without a shell. */
#ifndef RF_IO_GIT_H
#define RF_IO_GIT_H

#include "base/buffer.h"

/* Runs git in `directory` with `words`, which end in NULL. False if it is absent or fails. */
bool rf_git(const char *directory, const char *const *words, rf_buffer *output);

/* Runs git likewise and returns its first line of output, or NULL. The caller frees it. */
char *rf_git_line(const char *directory, const char *const *words);

/* The full id of a commit, or NULL. The caller frees it. */
char *rf_git_commit(const char *directory, const char *revision);

#endif
