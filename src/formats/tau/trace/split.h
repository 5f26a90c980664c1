/* Takes a merged trace apart again, so that its locations can be read one at a time. */
#ifndef RF_FORMATS_TAU_TRACE_SPLIT_H
#define RF_FORMATS_TAU_TRACE_SPLIT_H

#include "formats/tau/trace/files.h"

/* One location's records. */
typedef struct {
    int32_t rank;
    int32_t thread;
    uint64_t record_count;
    size_t file;
    uint64_t first_record; /* if the file is merged: in its owner's scratch file */
    uint64_t first_time;   /* these two only if the file is merged */
    uint64_t last_time;
} rf_tau_stream;

/* All zeros is an empty list. */
typedef struct {
    rf_tau_stream *items;
    size_t count;
    size_t capacity;
} rf_tau_streams;

void rf_tau_streams_add(rf_tau_streams *streams, rf_tau_stream stream);

/* Collective. Adds a stream for each location in the merged file numbered `file`. */
bool rf_tau_count_merged(const rf_comm *comm, const rf_tau_files *files, size_t file,
                         rf_tau_streams *streams, rf_error *error);

/*
 * Collective. Each process reads a part of the merged file and sends the records to their owners,
 * which write them to `scratch` in the native layout. `bounds` says who owns which streams.
 */
bool rf_tau_split_merged(const rf_comm *comm, const rf_tau_file *file,
                         const rf_tau_streams *streams, const uint64_t *bounds,
                         const rf_file *scratch, rf_error *error);

#endif
