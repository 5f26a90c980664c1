/* Writes a column of texts whose rows are spread over the processes. */
#ifndef RF_FORMATS_SUMMARY_TEXT_WRITER_H
#define RF_FORMATS_SUMMARY_TEXT_WRITER_H

#include "comm/comm.h"
#include "formats/summary/h5_file.h"
#include "model/table.h"

/*
 * Collective. Writes one column of each process's `table`. `offsets` has the first row of each
 * process, followed by the total. It returns the dataset, which the caller closes.
 */
hid_t rf_text_writer_write(const rf_comm *comm, rf_h5_file *file, const uint64_t *offsets,
                           const rf_table *table, size_t column);

#endif
