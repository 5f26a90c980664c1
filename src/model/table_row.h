/* Packs and unpacks single rows, in the form that rf_table_append_rows() reads. */
#ifndef RF_MODEL_TABLE_ROW_H
#define RF_MODEL_TABLE_ROW_H

#include "model/table.h"

void rf_table_row_pack(const rf_table *table, size_t row, rf_buffer *out);

/* Takes one row of the table's columns off the front of `packed`, into which its texts point. */
void rf_table_row_unpack(const rf_table *table, rf_span *packed, rf_cell *row);

#endif
