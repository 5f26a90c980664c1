/* Writes what a plan says, and reads it back. Nothing here communicates. */
#ifndef RF_FORMATS_TAU_MERGE_WRITE_H
#define RF_FORMATS_TAU_MERGE_WRITE_H

#include "formats/tau/merge/plan.h"

/* Writes this process's range of the trace. `checksum` may be NULL. */
bool rf_tau_merge_write_records(const rf_context *context, const rf_merge_plan *plan,
                                const char *path, uint64_t *checksum, rf_error *error);

/* Checks the file's number of records, and the bytes of this process's range. */
bool rf_tau_merge_check_records(const rf_merge_plan *plan, const char *path, uint64_t checksum,
                                rf_error *error);

bool rf_tau_merge_write_edf(const rf_merge_plan *plan, const char *path, rf_error *error);
bool rf_tau_merge_check_edf(const rf_merge_plan *plan, const char *path, rf_error *error);

#endif
