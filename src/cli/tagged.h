/* Lets any command take the store's tags for its inputs. */
#ifndef RF_CLI_TAGGED_H
#define RF_CLI_TAGGED_H

#include "pipeline/command.h"

/* Collective. Runs the command, with a file in place of each result that a tag names. */
bool rf_run_with_tags(const rf_command *command, const rf_call *call, rf_error *error);

/* For a tag that is given with --remove-inputs. Returns false. */
bool rf_fail_removal_of_tag(const char *word, rf_error *error);

#endif
