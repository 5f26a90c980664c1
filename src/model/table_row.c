#include "model/table_row.h"

void rf_table_row_pack(const rf_table *table, size_t row, rf_buffer *out)
{
    rf_table one = *table;

    one.cells = rf_table_row(table, row);
    one.cell_count = table->column_count;
    rf_table_pack_rows(&one, out);
}

void rf_table_row_unpack(const rf_table *table, rf_span *packed, rf_cell *row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].type == RF_COLUMN_TEXT) {
            row[i].text = rf_unpack_text(packed);
        } else {
            rf_unpack(packed, &row[i], sizeof *row);
        }
    }
}
