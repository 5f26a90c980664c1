/* Outputs appear whole or not at all: they are written under another name, then renamed. */
#ifndef RF_IO_OUTPUT_H
#define RF_IO_OUTPUT_H

#include "base/text.h"

/* Part of every temporary name, so that what a killed process left can be recognised. */
#define RF_OUTPUT_MARK ".rankfold-partial-"

typedef enum {
    RF_OUTPUT_FILE,
    RF_OUTPUT_DIRECTORY,
} rf_output_kind;

/* All zeros is an output that was not begun. */
typedef struct {
    char *path;      /* where it goes: for a link that was followed, what that leads to */
    char *temporary; /* write here */
    rf_output_kind kind;
    bool may_replace;
} rf_output;

/* Refuses a name that promises a compression or an archive, except NAME.gz if `may_be_gzip`. */
bool rf_output_check_name(const char *path, bool may_be_gzip, rf_error *error);

/*
 * Creates the empty temporary, so that an unwritable place is found before any long work. If there
 * is an old output, the temporary is private until it takes over that one's permissions.
 */
bool rf_output_begin(rf_output *output, const char *path, rf_output_kind kind, bool may_replace,
                     rf_error *error);

/*
 * The same for a path that the user chose: a symbolic link is written through, and what dead
 * processes left for this output is cleared.
 */
bool rf_output_begin_for_user(rf_output *output, const char *path, rf_output_kind kind,
                              bool may_replace, rf_error *error);

bool rf_output_commit(rf_output *output, rf_error *error);

/* Commits files that belong together, so that all are replaced or none; see io/replace.h. */
bool rf_output_commit_all(rf_output *const *outputs, size_t count, rf_error *error);

/* The file name that the output at `temporary` will get. Points into `temporary`. */
rf_span rf_output_final_name(const char *temporary);

/* Removes the temporary unless it was committed. */
void rf_output_release(rf_output *output);

/* Removes the temporaries that killed processes left for `path`. None may be writing it now. */
void rf_output_clear_leftovers(const char *path);

#endif
