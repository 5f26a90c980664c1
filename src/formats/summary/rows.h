/* Shares out the rows of a long table that any process could give, to be compressed there. */
#ifndef RF_FORMATS_SUMMARY_ROWS_H
#define RF_FORMATS_SUMMARY_ROWS_H

#include "parallel/share.h"

/* This process's rows: whole chunks. */
rf_share rf_summary_own_rows(const rf_comm *comm, size_t row_count);

/*
 * Collective. `rows` counts only on the first process, which has them all. Returns this process's
 * rows, which lie there or in `received`.
 */
void *rf_summary_scatter_rows(const rf_comm *comm, void *rows, size_t row_count, size_t row_bytes,
                              rf_buffer *received);

#endif
