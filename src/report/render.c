#include "report/render.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>

enum { SHORTEST_NAME = 24 };

bool rf_render_parse_style(const char *text, rf_style *style, rf_error *error)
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

void rf_render_quantity(double value, const char *unit, rf_buffer *out)
{
    if (isnan(value)) {
        rf_buffer_append_text(out, "-");
    } else if (strcmp(unit, "s") == 0) {
        rf_buffer_append_text(out, rf_units_label_seconds(value).text);
    } else if (strcmp(unit, "us") == 0) {
        rf_buffer_append_text(out, rf_units_label_seconds(value / 1e6).text);
    } else if (strcmp(unit, "B") == 0) {
        rf_buffer_append_text(out, rf_units_label_bytes(value).text);
    } else if (strcmp(unit, "%") == 0) {
        rf_buffer_print(out, "%.1f%%", value);
    } else if (strcmp(unit, "x") == 0) {
        rf_buffer_print(out, "%.2fx", value);
    } else {
        rf_buffer_append_text(out, rf_units_label_count(value).text);
    }
}

void rf_render_name(const char *name, size_t width, rf_buffer *out)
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

/* A number stays on one line with the short word after it, which is its unit. */
static size_t length_of_unit(rf_span word, rf_span rest)
{
    enum { LONGEST_UNIT = 4 };
    char last = word.start[word.length - 1];
    rf_span next;

    return last >= '0' && last <= '9' && rf_span_next_word(&rest, &next) &&
                   next.length <= LONGEST_UNIT
               ? 1 + next.length
               : 0;
}

void rf_render_wrapped(rf_span text, size_t column, size_t indent, size_t width, rf_buffer *out)
{
    rf_span word;

    for (bool is_first = true; rf_span_next_word(&text, &word); is_first = false) {
        size_t length = rf_utf8_count(word);

        if (!is_first && column + 1 + length + length_of_unit(word, text) > width) {
            rf_buffer_print(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first) {
            rf_buffer_append_text(out, " ");
            column++;
        }
        rf_buffer_append(out, word.start, word.length);
        column += length;
    }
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
        rf_render_name(column->name, 0, out);
        return;
    }
    rf_cell cell = rf_table_row(table, row - 1)[position];

    if (column->type == RF_COLUMN_TEXT) {
        rf_render_name(cell.text, width, out);
    } else if (column->type == RF_COLUMN_REAL) {
        rf_render_quantity(cell.real, column->unit, out);
    } else if (column->type == RF_COLUMN_HASH) {
        rf_buffer_print(out, "%016" PRIx64, (uint64_t)cell.integer);
    } else if (cell.integer == -1 || *column->unit) {
        rf_render_quantity(cell.integer == -1 ? NAN : (double)cell.integer, column->unit, out);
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

static void widen_columns(const rf_table *table, size_t *widths)
{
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
}

/* Walks over all rows. The caller frees the widths. */
static size_t *measure_columns(rf_row_source source)
{
    const rf_table *table = source.next(source.state);
    size_t *widths = rf_allocate_zeroed(table->column_count, sizeof *widths);

    for (; table; table = source.next(source.state)) {
        widen_columns(table, widths);
    }
    return widths;
}

/* A cut in the middle of these would put one region's number after another's name. */
static bool has_names_and_numbers(const rf_column *column)
{
    return strcmp(column->name, "features") == 0 || strcmp(column->name, "text") == 0;
}

static void render_text(const rf_table *table, bool has_heading, const size_t *widths,
                        size_t line_width, FILE *out)
{
    size_t *order = order_columns(table);
    rf_buffer line = {0};
    rf_buffer cell = {0};

    for (size_t row = !has_heading; row <= rf_table_row_count(table); row++) {
        for (size_t i = 0, used = 0; i < table->column_count; used += widths[order[i++]] + 2) {
            bool is_text = table->columns[order[i]].type == RF_COLUMN_TEXT;
            bool is_last = i + 1 == table->column_count;
            size_t room = RF_MAX(line_width, used + SHORTEST_NAME) - used;
            bool must_fit = is_last && line_width > 0;

            cell.length = 0;
            if (must_fit && has_names_and_numbers(&table->columns[order[i]])) {
                print_text_cell(table, row, order[i], 0, &cell);
                rf_buffer_append_text(&line, i > 0 ? "  " : "");
                rf_render_wrapped(rf_buffer_span(&cell), used, used, used + room, &line);
                break;
            }
            print_text_cell(table, row, order[i], must_fit ? room : 0, &cell);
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
}

static void print_number(const rf_column *column, rf_cell cell, const char *unknown, rf_buffer *out)
{
    if (column->type == RF_COLUMN_INTEGER) {
        rf_buffer_print(out, "%" PRId64, cell.integer);
    } else if (column->type == RF_COLUMN_HASH) {
        rf_buffer_print(out, "%" PRIu64, (uint64_t)cell.integer);
    } else if (isfinite(cell.real)) {
        rf_number_print_real(out, cell.real);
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

static void render_separated(const rf_table *table, bool has_heading, bool is_csv, FILE *out)
{
    const char *separator = is_csv ? "," : "\t";
    rf_buffer line = {0};

    for (size_t row = !has_heading; row <= rf_table_row_count(table); row++) {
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

/* Leaves the last line open, since a comma may have to follow. */
static void render_json(const rf_table *table, bool follows_rows, FILE *out)
{
    size_t row_count = rf_table_row_count(table);
    rf_buffer line = {0};

    for (size_t row = 0; row < row_count; row++) {
        rf_buffer_append_text(&line, follows_rows || row > 0 ? ",\n" : "\n");
        for (size_t i = 0; i < table->column_count; i++) {
            const rf_column *column = &table->columns[i];

            rf_buffer_append_text(&line, i > 0 ? ", " : "  {");
            rf_json_print_text(column->name, &line);
            rf_buffer_append_text(&line, ": ");
            if (column->type == RF_COLUMN_TEXT) {
                rf_json_print_text(rf_table_row(table, row)[i].text, &line);
            } else {
                print_number(column, rf_table_row(table, row)[i], "null", &line);
            }
        }
        rf_buffer_append_text(&line, "}");
        fwrite(line.data, 1, line.length, out);
        line.length = 0;
    }
    rf_buffer_release(&line);
}

void rf_render_stream(rf_row_source source, rf_style style, size_t width, FILE *out)
{
    size_t *widths = style == RF_STYLE_TEXT ? measure_columns(source) : NULL;
    bool has_heading = true;
    bool follows_rows = false;

    fputs(style == RF_STYLE_JSON ? "[" : "", out);
    for (const rf_table *table; (table = source.next(source.state)); has_heading = false) {
        if (style == RF_STYLE_TEXT) {
            render_text(table, has_heading, widths, width, out);
        } else if (style == RF_STYLE_JSON) {
            render_json(table, follows_rows, out);
        } else {
            render_separated(table, has_heading, style == RF_STYLE_CSV, out);
        }
        follows_rows |= table->cell_count > 0;
    }
    fputs(style == RF_STYLE_JSON ? "\n]\n" : "", out);
    free(widths);
}

typedef struct {
    const rf_table *table;
    bool was_given;
} single_table;

static const rf_table *next_of_single(void *state)
{
    single_table *self = state;

    self->was_given = !self->was_given;
    return self->was_given ? self->table : NULL;
}

void rf_render(const rf_table *table, rf_style style, size_t width, FILE *out)
{
    rf_render_stream((rf_row_source){next_of_single, &(single_table){table}}, style, width, out);
}
