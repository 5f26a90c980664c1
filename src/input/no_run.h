/* Explains a path that holds no run to read, where what lies around it shows why. */
#ifndef RF_INPUT_NO_RUN_H
#define RF_INPUT_NO_RUN_H

#include "base/error.h"

/* Whether a directory has files that would be read if it were named. */
typedef bool rf_run_test(void *state, const char *directory);

/* Fails if `path` is, lies in or holds the folder of an OTF2 archive's event files. */
bool rf_no_run_check_otf2(const char *path, rf_error *error);

/* Fails as above, or if a subdirectory holds a run or what a killed one left. */
bool rf_no_run_check_below(const char *directory, rf_run_test *holds_run, void *state,
                           rf_error *error);

#endif
