/*
 * Reads parts of an HDF5 file and verifies their checksums; each process opens it on its own. The
 * first fault is remembered, and from then on reads give zeros and empty texts, so that callers
 * need check only at the end. No file can make these crash or hang.
 */
#ifndef RF_FORMATS_SUMMARY_H5_READER_H
#define RF_FORMATS_SUMMARY_H5_READER_H

#include "comm/partition.h"
#include "model/table.h"

typedef struct rf_h5_reader rf_h5_reader;

rf_h5_reader *rf_h5_open(const char *path);
void rf_h5_close(rf_h5_reader *reader);

bool rf_h5_has_fault(const rf_h5_reader *reader);

/* Records a fault in the named object unless `condition` holds. True if there is none so far. */
bool rf_h5_require(rf_h5_reader *reader, bool condition, const char *object);

/* False, with the first fault, if there was one. */
bool rf_h5_check(const rf_h5_reader *reader, rf_error *error);

/* Attributes of the root. Absent ones are "" and NaN, and no fault. The reader owns the text. */
const char *rf_h5_text_attribute(rf_h5_reader *reader, const char *name);
double rf_h5_number_attribute(rf_h5_reader *reader, const char *name);

bool rf_h5_has_group(rf_h5_reader *reader, const char *group);

/* Adds the path of each group and dataset, and PATH@NAME for each attribute. */
void rf_h5_list_names(rf_h5_reader *reader, rf_strings *names);

/* The length of the group's axis "row", or of another. */
size_t rf_h5_row_count(rf_h5_reader *reader, const char *group);
size_t rf_h5_axis_length(rf_h5_reader *reader, const char *group, const char *axis);

/* Reads a column of numbers, or one plane of a [metric, row] column. For text, read rows. */
void rf_h5_read_cells(rf_h5_reader *reader, const char *group, rf_column column, size_t plane,
                      rf_partition rows, rf_cell *cells);

/* The caller releases the table. */
rf_table rf_h5_read_rows(rf_h5_reader *reader, const char *group, const rf_column *columns,
                         size_t column_count, rf_partition rows);
rf_table rf_h5_read_table(rf_h5_reader *reader, const char *group, const rf_column *columns,
                          size_t column_count);

#endif
