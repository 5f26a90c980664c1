/* The part of a summary file that goes into the index of a batch. */
#ifndef RF_PIPELINE_JOB_DIGEST_H
#define RF_PIPELINE_JOB_DIGEST_H

#include "model/table.h"

enum { RF_DIGEST_STATISTICS = 6 };
extern const char *const rf_digest_statistics[RF_DIGEST_STATISTICS];

/* The columns of its tables. */
enum { RF_DIGEST_NAME, RF_DIGEST_UNIT };
enum { RF_DIGEST_MODULE = 1, RF_DIGEST_GROUP, RF_DIGEST_ADDITIVE, RF_DIGEST_CALLS };
enum { RF_DIGEST_KEY, RF_DIGEST_VALUE };

typedef struct {
    int64_t ranks;
    int64_t locations;
    int64_t bytes;
    int64_t complete;
    double elapsed;
} rf_run_size;

typedef struct {
    rf_run_size size;
    rf_table metrics;
    rf_table regions;
    rf_table parameters;
    rf_cell *values; /* by statistic, metric and region */
} rf_run_digest;

/* Reads a summary, and appends its digest to `packed`. */
bool rf_run_digest_read(const char *path, rf_buffer *packed, rf_error *error);

rf_run_digest rf_run_digest_unpack(rf_span *packed);
void rf_run_digest_release(rf_run_digest *digest);

#endif
