/* Stores the timeline by rank in a summary, and reads it back. */
#ifndef RF_FORMATS_SUMMARY_RANK_TIMELINE_IO_H
#define RF_FORMATS_SUMMARY_RANK_TIMELINE_IO_H

#include "formats/summary/h5_writer.h"
#include "formats/summary/reader.h"

/* Collective. Writes the rows of those locations that the summary has, if there are any. */
void rf_rank_timeline_io_write(const rf_comm *comm, rf_h5_writer *file, const rf_summary *summary);

/* Local. Gives the reader's profile the file's timeline by rank, if it has one. */
void rf_rank_timeline_io_read(const rf_summary_reader *reader);

#endif
