/* Freeing the raw files, once an output is known to hold all that they did. */
#ifndef RF_PIPELINE_REMOVE_H
#define RF_PIPELINE_REMOVE_H

#include "pipeline/discover.h"

/* Collective. To be done before the output is read back, and before it gets its name. */
bool rf_sync_output(const rf_comm *comm, const char *temporary, rf_error *error);

/*
 * Collective. Syncs the name of the finished `output`, then removes the files that the first
 * process lists in `inputs`. A companion stays for as long as a file that needs it does.
 * A folder that belongs to the format goes when it is empty.
 */
bool rf_remove_inputs(const rf_context *context, const rf_inputs *inputs, const char *output,
                      rf_error *error);

/* Why the inputs must stay whatever the output holds, or NULL. */
const char *rf_reason_to_keep(const rf_discovery *discovery, bool complete);

void rf_warn_inputs_kept(rf_log *log, const char *reason);

#endif
