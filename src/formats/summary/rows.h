/* Divides the rows of a long table among the processes, so that each compresses a part. */
#ifndef RF_FORMATS_SUMMARY_ROWS_H
#define RF_FORMATS_SUMMARY_ROWS_H

#include "comm/partition.h"

/* Returns this process's range of the rows, which consists of whole chunks. */
rf_partition rf_summary_own_rows(const rf_comm *comm, size_t row_count);

/*
 * Collective. Sends each process its range of `rows`, which only the root must have. It returns
 * this process's rows, which lie in `rows` or in `received`.
 */
void *rf_summary_scatter_rows(const rf_comm *comm, void *rows, size_t row_count, size_t row_bytes,
                              rf_buffer *received);

#endif
