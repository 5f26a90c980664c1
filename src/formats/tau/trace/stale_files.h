/* Finds what an earlier run left among .trc files, or in one that was merged from them. */
#ifndef RF_FORMATS_TAU_TRACE_STALE_FILES_H
#define RF_FORMATS_TAU_TRACE_STALE_FILES_H

#include "formats/tau/trace/split.h"

/*
 * Collective. Removes the files of an earlier run from `files`, which have been probed, and lists
 * them in `inputs`.
 */
void rf_tau_stale_files_drop(const rf_context *context, rf_tau_files *files, rf_inputs *inputs);

/* Local. The same for the sorted `streams`, if they are those of one merged file. */
void rf_tau_stale_streams_drop(rf_log *log, rf_tau_files *files, rf_tau_streams *streams,
                               rf_inputs *inputs);

#endif
