/* The .trc files of a run: their names, layouts and locations. */
#ifndef RF_FORMATS_TAU_TRACE_FILES_H
#define RF_FORMATS_TAU_TRACE_FILES_H

#include "formats/format.h"
#include "formats/tau/trace/records.h"

typedef struct {
    char *path;
    char *edf_path;
    char *copy_path; /* a copy with other times, in the native layout, to merge instead; or NULL */
    int64_t bytes;   /* -1 if it is missing */
    bool is_merged;

    /* Found by looking at its first and last record. */
    int32_t rank; /* unless merged */
    int32_t thread;
    rf_tau_layout layout;
    uint64_t record_count; /* whole ones; 0 if it cannot be read */
    uint64_t first_time;
    uint64_t last_time;
    bool is_closed; /* it ends as a rank's file does if the run was not killed */

    bool has_stale_streams; /* it is merged, and some of its locations were set aside */
} rf_tau_file;

typedef struct {
    rf_tau_file *items;
    size_t count;
} rf_tau_files;

rf_claim rf_tau_claim_name(const char *path);

/* Implements probe(): a trace can be read if it has its first record and its .edf file. */
bool rf_tau_probe(rf_sources files, const rf_source *source, rf_error *cause);

/*
 * Collective. Examines the files and returns the same list on every process, without the files that
 * an earlier run left. Those, and any damage that it sees, are added to `inputs`.
 */
rf_tau_files rf_tau_files_scan(const rf_context *context, rf_sources sources, rf_inputs *inputs);

void rf_tau_file_release(rf_tau_file *file);
void rf_tau_files_release(rf_tau_files *files);

void rf_tau_file_report(const rf_tau_file *file, rf_input_state state, const char *message,
                        rf_inputs *inputs);

#endif
