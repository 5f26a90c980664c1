/* A file read from start to end through a window, inflated on the way if it is gzip. */
#ifndef RF_BASE_INFLOW_H
#define RF_BASE_INFLOW_H

#include "base/buffer.h"
#include "base/file.h"

/* All zeros is a closed file. */
typedef struct {
    rf_span window;     /* read, but not yet taken */
    uint64_t offset;    /* of the window in the inflated content */
    const char *damage; /* why the content ended before its time, or NULL */
    uint64_t most_bytes;
    struct gzFile_s *stream;
    rf_buffer storage;
} rf_inflow;

bool rf_inflow_open(rf_inflow *inflow, const char *path, rf_error *error);
void rf_inflow_close(rf_inflow *inflow);

/* Lengthens the window, which may move. False at the end of the content. */
bool rf_inflow_extend(rf_inflow *inflow);

/* Takes bytes off the front of the window, valid until it is extended. NULL if too few are left. */
const char *rf_inflow_take(rf_inflow *inflow, size_t bytes);

/* Discards the rest, as only the end of a gzip stream shows whether its checksum is right. */
void rf_inflow_drain(rf_inflow *inflow);

/* Appends the rest to `file`, and counts it in its `bytes`. Afterwards see `damage`. */
bool rf_inflow_copy(rf_inflow *inflow, rf_file *file, rf_error *error);

#endif
