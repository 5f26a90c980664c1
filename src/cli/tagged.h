/* Lets any command take the store's tags for its inputs. */
#ifndef RF_CLI_TAGGED_H
#define RF_CLI_TAGGED_H

#include "command/command.h"

/* Collective. Runs the command, with a file in place of each result that a tag names. */
bool rf_tagged_run(const rf_command *command, const rf_call *call, rf_error *error);

/* Sets the error for a tag that is given together with --remove-inputs, and returns false. */
bool rf_tagged_fail_removal(const char *word, rf_error *error);

#endif
