/* Writes what a plan says, and reads it back. Nothing here communicates. */
#ifndef RF_FORMATS_TAU_MERGE_WRITE_H
#define RF_FORMATS_TAU_MERGE_WRITE_H

#include "formats/tau_merge/plan.h"

/* Writes this process's stretch of the trace. `checksum` may be NULL. */
bool rf_merge_write_records(rf_log *log, const rf_merge_plan *plan, const char *path,
                            uint64_t *checksum, rf_error *error);

/* Checks the file's number of records, and the bytes of this process's stretch. */
bool rf_merge_check_records(const rf_merge_plan *plan, const char *path, uint64_t checksum,
                            rf_error *error);

bool rf_merge_write_edf(const rf_merge_plan *plan, const char *path, rf_error *error);
bool rf_merge_check_edf(const rf_merge_plan *plan, const char *path, rf_error *error);

#endif
