#include "model/table.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <assert.h>

/* Unlike a name, a cell keeps its outer blanks. */
static const char *keep(rf_table *table, const char *text)
{
    rf_span span = rf_span_of(text);
    rf_buffer repaired = {0};

    if (!rf_utf8_is_valid(span)) {
        rf_utf8_append_repaired(&repaired, span);
        span = rf_buffer_span(&repaired);
    }
    uint32_t id = rf_strings_add(&table->strings, span);

    rf_buffer_release(&repaired);
    return table->strings.items[id].start;
}

rf_table rf_table_create(const char *name, const rf_column *columns, size_t column_count)
{
    rf_table table = {0};

    table.name = keep(&table, name);
    for (size_t i = 0; i < column_count; i++) {
        rf_table_add_column(&table, columns[i]);
    }
    return table;
}

void rf_table_release(rf_table *table)
{
    free(table->columns);
    free(table->cells);
    rf_strings_release(&table->strings);
    *table = (rf_table){0};
}

void rf_table_add_column(rf_table *table, rf_column column)
{
    assert(table->cell_count == 0);
    column.name = keep(table, column.name);
    column.unit = keep(table, column.unit ? column.unit : "");
    table->columns = rf_reallocate(table->columns, table->column_count + 1, sizeof column);
    table->columns[table->column_count++] = column;
}

void rf_table_reserve(rf_table *table, size_t row_count)
{
    RF_RESERVE(table->cells, table->cell_capacity,
               table->cell_count + row_count * table->column_count);
}

static rf_column_type next_type(const rf_table *table)
{
    return table->columns[table->cell_count % table->column_count].type;
}

static void put(rf_table *table, rf_cell cell)
{
    RF_RESERVE(table->cells, table->cell_capacity, table->cell_count + 1);
    table->cells[table->cell_count++] = cell;
}

void rf_table_put_integer(rf_table *table, int64_t value)
{
    assert(next_type(table) == RF_COLUMN_INTEGER || next_type(table) == RF_COLUMN_HASH);
    put(table, (rf_cell){.integer = value});
}

void rf_table_put_size(rf_table *table, size_t value)
{
    rf_table_put_integer(table, (int64_t)value);
}

void rf_table_put_id(rf_table *table, uint32_t id)
{
    rf_table_put_integer(table, id == RF_NONE ? -1 : (int64_t)id);
}

void rf_table_put_real(rf_table *table, double value)
{
    assert(next_type(table) == RF_COLUMN_REAL);
    put(table, (rf_cell){.real = value});
}

void rf_table_put_text(rf_table *table, const char *text)
{
    assert(next_type(table) == RF_COLUMN_TEXT);
    put(table, (rf_cell){.text = keep(table, text)});
}

void rf_table_lend_text(rf_table *table, const char *text)
{
    assert(next_type(table) == RF_COLUMN_TEXT);
    put(table, (rf_cell){.text = rf_utf8_is_valid(rf_span_of(text)) ? text : keep(table, text)});
}

size_t rf_table_row_count(const rf_table *table)
{
    return table->column_count > 0 ? table->cell_count / table->column_count : 0;
}

void rf_table_pack_rows(const rf_table *table, rf_buffer *out)
{
    for (size_t i = 0; i < table->cell_count; i++) {
        if (table->columns[i % table->column_count].type == RF_COLUMN_TEXT) {
            rf_pack_text(out, table->cells[i].text);
        } else {
            rf_buffer_append(out, &table->cells[i], sizeof(rf_cell));
        }
    }
}

void rf_table_append_rows(rf_table *table, rf_span packed)
{
    while (packed.length > 0) {
        if (next_type(table) == RF_COLUMN_TEXT) {
            rf_table_put_text(table, rf_unpack_text(&packed));
        } else {
            rf_cell cell;

            rf_unpack(&packed, &cell, sizeof cell);
            put(table, cell);
        }
    }
}
