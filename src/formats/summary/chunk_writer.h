/*
 * Writes an array whose values are spread over the processes. A chunk is encoded by the process
 * that has its first value, and stored by the first process.
 */
#ifndef RF_FORMATS_SUMMARY_CHUNK_WRITER_H
#define RF_FORMATS_SUMMARY_CHUNK_WRITER_H

#include "formats/summary/chunks.h"
#include "formats/summary/h5_file.h"
#include "formats/summary/h5_writer.h"

/* The caller sets the first two members and zeroes the rest. */
typedef struct {
    const rf_comm *comm;
    rf_h5_file *file;
    rf_chunk_encoder encoder;
    rf_buffer values;  /* of one chunk, so that they stay in the cache */
    rf_buffer spilled; /* the end of this process's last chunk, which later processes hold */
    rf_buffer packed;
    rf_buffer checksums; /* of the array's chunks, on the first process */
} rf_chunk_writer;

void rf_chunk_writer_release(rf_chunk_writer *writer);

typedef struct {
    const rf_h5_array *array;
    hid_t dataset;
    hsize_t lengths[3];
    const uint64_t *offsets; /* where each process's values start, then their number */
    size_t value_bytes;
    uint64_t chunk_length;
} rf_chunk_layout;

/* Collective. Writes all of the array's planes, and its checksums. */
void rf_chunk_writer_write(rf_chunk_writer *writer, const rf_chunk_layout *shape,
                           size_t plane_count);

#endif
