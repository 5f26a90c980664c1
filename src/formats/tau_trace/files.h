/* The .trc files of a run: their names, layouts and locations. */
#ifndef RF_FORMATS_TAU_TRACE_FILES_H
#define RF_FORMATS_TAU_TRACE_FILES_H

#include "formats/format.h"
#include "formats/tau_trace/records.h"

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
} rf_tau_file;

typedef struct {
    rf_tau_file *items;
    size_t count;
} rf_tau_files;

rf_claim rf_tau_claim_name(const char *path);

/* Collective. The same list on every process. Adds the damage that it sees to `inputs`. */
rf_tau_files rf_tau_files_survey(const rf_context *context, rf_sources sources, rf_inputs *inputs);

void rf_tau_files_release(rf_tau_files *files);

void rf_tau_file_report(const rf_tau_file *file, rf_input_state state, const char *message,
                        rf_inputs *inputs);

#endif
