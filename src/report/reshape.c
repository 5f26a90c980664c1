#include "report/reshape.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"

#include <math.h>

bool rf_reshape_parse_top(const char *text, const char *option, rf_top *top, rf_error *error)
{
    rf_span number = rf_span_of(text);
    int32_t count;

    *top = (rf_top){0};
    if (rf_span_ends_with(number, "%")) {
        number.length--;
        if (rf_number_parse_real(number, &top->percent) && top->percent >= 0 &&
            top->percent <= 100) {
            return true;
        }
    } else if (rf_number_parse_index(number, &count) && count > 0) {
        top->count = (size_t)count;
        return true;
    }
    return rf_fail_usage(
        error, "%s cannot be '%s'; give a number of rows such as 20, or a share such as 5%%",
        option, text);
}

size_t rf_reshape_find_column(const rf_table *table, const char *name)
{
    size_t position = 0;

    while (position < table->column_count && strcmp(table->columns[position].name, name) != 0) {
        position++;
    }
    return position;
}

rf_row_order rf_reshape_order_by(const rf_table *table, const char *column)
{
    static const char *const identifiers[] = {"rank",     "thread",   "cluster",
                                              "location", "sender",   "receiver",
                                              "max_rank", "top_rank", NULL};

    return (rf_row_order){table, rf_reshape_find_column(table, column),
                          rf_text_is_among(column, identifiers)};
}

int rf_reshape_compare(const rf_row_order *key, const rf_cell *first, const rf_cell *second)
{
    rf_cell a = first[key->column];
    rf_cell b = second[key->column];

    switch (key->table->columns[key->column].type) {
    case RF_COLUMN_TEXT:
        return strcmp(a.text, b.text);
    case RF_COLUMN_REAL:
        return isnan(a.real) || isnan(b.real) ? RF_COMPARE(isnan(a.real) != 0, isnan(b.real) != 0)
                                              : RF_COMPARE(b.real, a.real);
    default:
        return key->is_ascending ? RF_COMPARE(a.integer, b.integer)
                                 : RF_COMPARE(b.integer, a.integer);
    }
}

static int compare_rows(const void *context, uint32_t first, uint32_t second)
{
    const rf_row_order *key = context;

    return rf_reshape_compare(key, rf_table_row(key->table, first),
                              rf_table_row(key->table, second));
}

static bool fail_no_column(const rf_table *table, const char *name, rf_error *error)
{
    rf_buffer names = {0};

    for (size_t i = 0; i < table->column_count; i++) {
        rf_buffer_print(&names, "%s%s", i > 0 ? ", " : "", table->columns[i].name);
    }
    rf_error_set(error, RF_WRONG_USAGE, "--sort cannot be '%s' in this view; choose from %s", name,
                 rf_buffer_text(&names));
    rf_buffer_release(&names);
    return false;
}

bool rf_reshape_sort(rf_table *table, const char *column, rf_error *error)
{
    rf_row_order key = rf_reshape_order_by(table, column);
    size_t count = rf_table_row_count(table);

    if (key.column == table->column_count) {
        return fail_no_column(table, column, error);
    }
    uint32_t *order = rf_sort_order(count, compare_rows, &key);
    rf_cell *sorted = rf_allocate(table->cell_count, sizeof *sorted);

    for (size_t row = 0; row < count; row++) {
        memcpy(sorted + row * table->column_count, rf_table_row(table, order[row]),
               table->column_count * sizeof *sorted);
    }
    free(order);
    free(table->cells);
    table->cells = sorted;
    table->cell_capacity = table->cell_count;
    return true;
}

void rf_reshape_add_to_remainder(rf_remainder *remainder, const rf_table *table, const rf_cell *row)
{
    size_t width = table->column_count;

    if (!remainder->sums) {
        remainder->sums = rf_allocate_zeroed(width, sizeof *remainder->sums);
        remainder->additive = rf_reshape_find_column(table, "additive");
    }
    remainder->row_count++;
    if (remainder->additive < width && !row[remainder->additive].integer) {
        return;
    }
    for (size_t i = 0; i < width; i++) {
        if (table->columns[i].type == RF_COLUMN_INTEGER) {
            remainder->sums[i] += (double)row[i].integer;
        } else if (table->columns[i].type == RF_COLUMN_REAL && !isnan(row[i].real)) {
            remainder->sums[i] += row[i].real;
        }
    }
}

void rf_reshape_put_remainder(rf_table *table, const rf_remainder *remainder,
                              const char *const *summed)
{
    if (remainder->row_count == 0) {
        return;
    }
    const double *sums = remainder->sums;
    char *label =
        rf_text_format("(%zu other%s)", remainder->row_count, rf_plural(remainder->row_count));
    bool has_name = rf_reshape_find_column(table, "name") < table->column_count;
    bool has_label = false;

    for (size_t i = 0; i < table->column_count; i++) {
        const rf_column *column = &table->columns[i];
        bool is_summed = rf_text_is_among(column->name, summed);

        if (column->type == RF_COLUMN_TEXT) {
            bool takes_label =
                has_name
                    ? rf_text_is_among(column->name, (const char *const[]){"name", "path", NULL})
                    : !has_label;

            rf_table_put_text(table, takes_label ? label : "");
            has_label |= takes_label;
        } else if (column->type == RF_COLUMN_REAL) {
            rf_table_put_real(table, is_summed ? sums[i] : NAN);
        } else {
            rf_table_put_integer(table, is_summed ? (int64_t)sums[i] : -1);
        }
    }
    free(label);
}

void rf_reshape_fold(rf_table *table, const bool *keep, const char *const *summed)
{
    size_t count = rf_table_row_count(table);
    rf_remainder remainder = {0};
    size_t kept = 0;

    for (size_t row = 0; row < count; row++) {
        const rf_cell *cells = rf_table_row(table, row);

        if (keep[row]) {
            memmove(rf_table_row(table, kept++), cells, table->column_count * sizeof *cells);
        } else {
            rf_reshape_add_to_remainder(&remainder, table, cells);
        }
    }
    table->cell_count = kept * table->column_count;
    rf_reshape_put_remainder(table, &remainder, summed);
    free(remainder.sums);
}

void rf_reshape_keep_columns(rf_table *table, const char *const *names)
{
    size_t count = rf_table_row_count(table);
    size_t *positions = rf_allocate(table->column_count, sizeof *positions);
    rf_column *columns = rf_allocate(table->column_count, sizeof *columns);
    size_t width = 0;

    for (; *names; names++) {
        size_t position = rf_reshape_find_column(table, *names);

        if (position < table->column_count) {
            columns[width] = table->columns[position];
            positions[width++] = position;
        }
    }
    rf_cell *cells = rf_allocate(count, width * sizeof *cells);

    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < width; i++) {
            cells[row * width + i] = rf_table_row(table, row)[positions[i]];
        }
    }
    free(positions);
    free(table->columns);
    free(table->cells);
    table->columns = columns;
    table->column_count = width;
    table->cells = cells;
    table->cell_count = count * width;
    table->cell_capacity = table->cell_count;
}
