/* Keeping an output from replacing any part of an input, under whatever name. */
#ifndef RF_OUTPUT_PROTECT_H
#define RF_OUTPUT_PROTECT_H

#include "command/command.h"
#include "input/discover.h"

/* Local. Fails if `output` is or holds one of the inputs, or a file that one of them needs. */
bool rf_protect_inputs(const char *output, const rf_discovery *inputs, rf_error *error);

/* Collective. The same for runs that are discovered only after the output was begun. */
bool rf_protect_runs(const rf_comm *comm, const char *output, const char *const *runs, size_t count,
                     rf_error *error);

/* Collective. Runs the command, unless its output would replace a run that an option names. */
bool rf_protect_options_and_run(const rf_command *command, const rf_call *call, rf_error *error);

#endif
