/* Writes and reads /gpu, /launches, /starvation, /stragglers and /steps. */
#ifndef RF_FORMATS_SUMMARY_RANK_TABLES_H
#define RF_FORMATS_SUMMARY_RANK_TABLES_H

#include "formats/summary/h5_writer.h"
#include "formats/summary/reader.h"

/* Collective. A table without rows is left out. */
void rf_summary_write_rank_tables(const rf_comm *comm, rf_h5_writer *file,
                                  const rf_rank_tables *tables);

/* For the first process. Adds the file's rows to the profile's. */
void rf_summary_reader_read_rank_tables(const rf_summary_reader *self);

#endif
