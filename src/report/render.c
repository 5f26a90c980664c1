#include "report/render.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>

enum { SHORTEST_NAME = 24 };

bool rf_parse_style(const char *text, rf_style *style, rf_error *error)
{
    static const char *const names[] = {"text", "csv", "tsv", "json"};

    for (size_t i = 0; i < RF_COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0) {
            *style = (rf_style)i;
            return true;
        }
    }
    return rf_fail_usage(error, "--format cannot be '%s'; choose from text, csv, tsv, json", text);
}

void rf_print_quantity(double value, const char *unit, rf_buffer *out)
{
    if (isnan(value)) {
        rf_buffer_append_text(out, "-");
    } else if (strcmp(unit, "s") == 0) {
        rf_buffer_append_text(out, rf_label_seconds(value).text);
    } else if (strcmp(unit, "us") == 0) {
        rf_buffer_append_text(out, rf_label_seconds(value / 1e6).text);
    } else if (strcmp(unit, "B") == 0) {
        rf_buffer_append_text(out, rf_label_bytes(value).text);
    } else if (strcmp(unit, "%") == 0) {
        rf_buffer_print(out, "%.1f%%", value);
    } else if (strcmp(unit, "x") == 0) {
        rf_buffer_print(out, "%.2fx", value);
    } else {
        rf_buffer_append_text(out, rf_label_count(value).text);
    }
}

void rf_print_name(const char *name, size_t width, rf_buffer *out)
{
    rf_span text = rf_span_of(name);
    size_t length = rf_utf8_count(text);

    if (width < 8 || length <= width) {
        rf_utf8_append_printable(out, text);
        return;
    }
    /* Long C++ names often differ only at their ends. */
    size_t tail = (width - 3) / 3;

    rf_utf8_append_printable(out, (rf_span){name, rf_utf8_offset(text, width - 3 - tail)});
    rf_buffer_append_text(out, "...");
    rf_utf8_append_printable(out, rf_span_of(name + rf_utf8_offset(text, length - tail)));
}

static void flush_line(rf_buffer *line, FILE *out)
{
    rf_buffer_append_text(line, "\n");
    fwrite(line->data, 1, line->length, out);
    line->length = 0;
}

/* Row 0 is the heading. */
static void print_text_cell(const rf_table *table, size_t row, size_t position, size_t width,
                            rf_buffer *out)
{
    const rf_column *column = &table->columns[position];

    if (row == 0) {
        rf_print_name(column->name, 0, out);
        return;
    }
    rf_cell cell = rf_table_row(table, row - 1)[position];

    if (column->type == RF_COLUMN_TEXT) {
        rf_print_name(cell.text, width, out);
    } else if (column->type == RF_COLUMN_REAL) {
        rf_print_quantity(cell.real, column->unit, out);
    } else if (column->type == RF_COLUMN_HASH) {
        rf_buffer_print(out, "%016" PRIx64, (uint64_t)cell.integer);
    } else if (cell.integer == -1 || *column->unit) {
        rf_print_quantity(cell.integer == -1 ? NAN : (double)cell.integer, column->unit, out);
    } else {
        rf_buffer_print(out, "%" PRId64, cell.integer);
    }
}

/* The columns in the order in which they are printed. */
static size_t *order_columns(const rf_table *table)
{
    size_t *order = rf_allocate_zeroed(table->column_count, sizeof *order);
    size_t placed = 0;

    for (int is_name = 0; is_name <= 1; is_name++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if ((strcmp(table->columns[i].name, "name") == 0) == is_name) {
                order[placed++] = i;
            }
        }
    }
    return order;
}

static size_t *measure_columns(const rf_table *table)
{
    size_t *widths = rf_allocate_zeroed(table->column_count, sizeof *widths);
    rf_buffer cell = {0};

    for (size_t row = 0; row <= rf_table_row_count(table); row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            cell.length = 0;
            print_text_cell(table, row, column, 0, &cell);
            size_t width = rf_utf8_count(rf_buffer_span(&cell));

            widths[column] = RF_MAX(widths[column], width);
        }
    }
    rf_buffer_release(&cell);
    return widths;
}

static void render_text(const rf_table *table, size_t line_width, FILE *out)
{
    size_t *order = order_columns(table);
    size_t *widths = measure_columns(table);
    rf_buffer line = {0};
    rf_buffer cell = {0};

    for (size_t row = 0; row <= rf_table_row_count(table); row++) {
        for (size_t i = 0, used = 0; i < table->column_count; used += widths[order[i++]] + 2) {
            bool is_text = table->columns[order[i]].type == RF_COLUMN_TEXT;
            bool is_last = i + 1 == table->column_count;
            size_t room = RF_MAX(line_width, used + SHORTEST_NAME) - used;

            cell.length = 0;
            print_text_cell(table, row, order[i], is_last && line_width > 0 ? room : 0, &cell);
            int padding = is_text && is_last
                              ? 0
                              : (int)(widths[order[i]] - rf_utf8_count(rf_buffer_span(&cell)));

            rf_buffer_print(&line, "%s%*s%s%*s", i > 0 ? "  " : "", is_text ? 0 : padding, "",
                            rf_buffer_text(&cell), is_text ? padding : 0, "");
        }
        flush_line(&line, out);
    }
    rf_buffer_release(&line);
    rf_buffer_release(&cell);
    free(order);
    free(widths);
}

static void print_number(const rf_column *column, rf_cell cell, const char *unknown, rf_buffer *out)
{
    if (column->type == RF_COLUMN_INTEGER) {
        rf_buffer_print(out, "%" PRId64, cell.integer);
    } else if (column->type == RF_COLUMN_HASH) {
        rf_buffer_print(out, "%" PRIu64, (uint64_t)cell.integer);
    } else if (isfinite(cell.real)) {
        rf_print_real(out, cell.real);
    } else {
        rf_buffer_append_text(out, unknown);
    }
}

static void print_separated_text(const char *text, bool is_csv, rf_buffer *out)
{
    bool is_quoted = is_csv ? strpbrk(text, ",\"\r\n") != NULL : text[0] == '"';

    rf_buffer_append_text(out, is_quoted ? "\"" : "");
    /* A spreadsheet would take such a start for a formula. */
    if (text[0] && strchr("=+-@\t\r", text[0])) {
        rf_buffer_append_text(out, "'");
    }
    for (const char *at = text; *at; at++) {
        if (is_quoted && *at == '"') {
            rf_buffer_append_text(out, "\"\"");
        } else if (!is_csv && strchr("\t\n\r", *at)) {
            rf_buffer_append_text(out, *at == '\t' ? "\\t" : *at == '\n' ? "\\n" : "\\r");
        } else {
            rf_buffer_append(out, at, 1);
        }
    }
    rf_buffer_append_text(out, is_quoted ? "\"" : "");
}

static void render_separated(const rf_table *table, bool is_csv, FILE *out)
{
    const char *separator = is_csv ? "," : "\t";
    rf_buffer line = {0};

    for (size_t row = 0; row <= rf_table_row_count(table); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const rf_column *column = &table->columns[i];

            rf_buffer_append_text(&line, i > 0 ? separator : "");
            if (row == 0) {
                print_separated_text(column->name, is_csv, &line);
            } else if (column->type == RF_COLUMN_TEXT) {
                print_separated_text(rf_table_row(table, row - 1)[i].text, is_csv, &line);
            } else {
                print_number(column, rf_table_row(table, row - 1)[i], "", &line);
            }
        }
        flush_line(&line, out);
    }
    rf_buffer_release(&line);
}

static void render_json(const rf_table *table, FILE *out)
{
    size_t row_count = rf_table_row_count(table);
    rf_buffer line = {0};

    fputs("[\n", out);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const rf_column *column = &table->columns[i];

            rf_buffer_append_text(&line, i > 0 ? ", " : "  {");
            rf_print_json_text(column->name, &line);
            rf_buffer_append_text(&line, ": ");
            if (column->type == RF_COLUMN_TEXT) {
                rf_print_json_text(rf_table_row(table, row)[i].text, &line);
            } else {
                print_number(column, rf_table_row(table, row)[i], "null", &line);
            }
        }
        rf_buffer_append_text(&line, row + 1 < row_count ? "}," : "}");
        flush_line(&line, out);
    }
    fputs("]\n", out);
    rf_buffer_release(&line);
}

void rf_render(const rf_table *table, rf_style style, size_t width, FILE *out)
{
    if (style == RF_STYLE_TEXT) {
        render_text(table, width, out);
    } else if (style == RF_STYLE_JSON) {
        render_json(table, out);
    } else {
        render_separated(table, style == RF_STYLE_CSV, out);
    }
}
