/* The part of a summary file that goes into the index of a batch. */
#ifndef RF_BATCH_INDEX_ROW_H
#define RF_BATCH_INDEX_ROW_H

#include "model/table.h"

enum { RF_INDEX_ROW_STATISTICS = 6 };
extern const char *const rf_index_row_statistics[RF_INDEX_ROW_STATISTICS];

typedef struct {
    int64_t ranks;
    int64_t locations;
    int64_t bytes;
    int64_t complete;
    double elapsed;
} rf_run_size;

typedef struct {
    rf_run_size size;

    /* These have the columns of the summary's schemas, the last those of its metadata. */
    rf_table metrics;
    rf_table regions;
    rf_table parameters;

    rf_cell *calls;  /* by region */
    rf_cell *values; /* by statistic, metric and region */
} rf_index_row;

/* Reads a summary, and appends its row of the index to `packed`. */
bool rf_index_row_read(const char *path, rf_buffer *packed, rf_error *error);

rf_index_row rf_index_row_unpack(rf_span *packed);
void rf_index_row_release(rf_index_row *index_row);

#endif
