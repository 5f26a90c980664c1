#include "report/html/page.h"

#include "base/memory.h"
#include "io/file.h"
#include "report/assets.h"
#include "report/markup.h"
#include "report/privacy.h"
#include "report/render.h"

#include <inttypes.h>
#include <math.h>

/* Inside a script element, only this character can end the data early. */
#define ESCAPED_BRACKET "\\u003c"

rf_page rf_page_create(const char *title)
{
    static const rf_column facts[] = {{"value", RF_COLUMN_TEXT}, {"label", RF_COLUMN_TEXT}};
    static const rf_column notes[] = {{"section", RF_COLUMN_TEXT}, {"text", RF_COLUMN_TEXT}};
    static const rf_column panels[] = {
        {"key", RF_COLUMN_TEXT},    {"heading", RF_COLUMN_TEXT}, {"description", RF_COLUMN_TEXT},
        {"x", RF_COLUMN_TEXT},      {"y", RF_COLUMN_TEXT},       {"reference", RF_COLUMN_TEXT},
        {"series", RF_COLUMN_TEXT}, {"axes", RF_COLUMN_INTEGER},
    };

    return (rf_page){
        .title = rf_text_copy(title),
        .facts = rf_table_create("facts", facts, RF_COUNT_OF(facts)),
        .notes = rf_table_create("notes", notes, RF_COUNT_OF(notes)),
        .panels = rf_table_create("panels", panels, RF_COUNT_OF(panels)),
    };
}

void rf_page_release(rf_page *page)
{
    free(page->title);
    rf_buffer_release(&page->data);
    rf_table_release(&page->facts);
    rf_table_release(&page->notes);
    rf_table_release(&page->panels);
    *page = (rf_page){0};
}

static void print_number(double value, int digits, rf_buffer *out)
{
    if (!isfinite(value)) {
        rf_buffer_append_text(out, "null");
    } else if (value == 0) {
        rf_buffer_append_text(out, "0");
    } else if (digits == RF_PAGE_DIGITS && fabs(value) < 1e12 && value == round(value)) {
        rf_buffer_print(out, "%" PRId64, (int64_t)value);
    } else {
        rf_buffer_print(out, "%.*g", digits, value);
    }
}

static void print_cell(rf_column_type type, rf_cell cell, rf_buffer *out)
{
    if (type == RF_COLUMN_TEXT) {
        rf_json_print_text(cell.text, out);
    } else if (type == RF_COLUMN_HASH) {
        rf_buffer_print(out, "\"%016" PRIx64 "\"", (uint64_t)cell.integer);
    } else if (type == RF_COLUMN_INTEGER) {
        rf_buffer_print(out, "%" PRId64, cell.integer);
    } else {
        print_number(cell.real, RF_PAGE_DIGITS, out);
    }
}

/* Every table passes through here, so that no new section can let a directory out. */
static const char *without_directories(const rf_column *column, const char *text, rf_buffer *room)
{
    if (!strpbrk(text, "/\\")) {
        return text;
    }
    room->length = 0;
    if (rf_text_is_among(column->name, (const char *const[]){"file", "module", NULL})) {
        rf_privacy_print_path(text, room);
    } else if (rf_text_is_among(column->name,
                                (const char *const[]){"source", "instruction", NULL})) {
        rf_privacy_print_code(text, room);
    } else {
        rf_privacy_print_text(text, room);
    }
    return rf_buffer_text(room);
}

static void print_table(const rf_page *page, const char *key, const rf_table *table, rf_buffer *out)
{
    static const char *const types[] = {
        [RF_COLUMN_INTEGER] = "integer",
        [RF_COLUMN_HASH] = "text",
        [RF_COLUMN_REAL] = "real",
        [RF_COLUMN_TEXT] = "text",
    };
    rf_buffer room = {0};

    rf_json_print_text(key, out);
    rf_buffer_append_text(out, ":[");
    for (size_t i = 0; i < table->column_count; i++) {
        const rf_column *column = &table->columns[i];

        rf_buffer_print(out, "%s\n{\"type\":\"%s\",\"name\":", i > 0 ? "," : "",
                        types[column->type]);
        rf_json_print_text(column->name, out);
        rf_buffer_append_text(out, ",\"unit\":");
        rf_json_print_text(column->unit, out);
        rf_buffer_append_text(out, ",\"values\":[");
        for (size_t row = 0; row < rf_table_row_count(table); row++) {
            rf_cell cell = rf_table_row(table, row)[i];

            if (column->type == RF_COLUMN_TEXT && !page->includes_private) {
                cell.text = without_directories(column, cell.text, &room);
            }
            rf_buffer_append_text(out, row > 0 ? "," : "");
            print_cell(column->type, cell, out);
        }
        rf_buffer_append_text(out, "]}");
    }
    rf_buffer_append_text(out, "],\n");
    rf_buffer_release(&room);
}

void rf_page_add_table(rf_page *page, const char *key, const rf_table *table)
{
    print_table(page, key, table, &page->data);
}

void rf_page_take_table(rf_page *page, rf_table *table)
{
    if (rf_table_row_count(table) > 0) {
        rf_page_add_table(page, table->name, table);
    }
    rf_table_release(table);
}

void rf_page_add_numbers(rf_page *page, const char *key, const double *values, size_t count,
                         int digits)
{
    rf_json_print_text(key, &page->data);
    rf_buffer_append_text(&page->data, ":[");
    for (size_t i = 0; i < count; i++) {
        rf_buffer_append_text(&page->data, i > 0 ? "," : "");
        print_number(values[i], digits, &page->data);
    }
    rf_buffer_append_text(&page->data, "],\n");
}

void rf_page_add_fact(rf_page *page, const char *value, const char *label)
{
    rf_table_put_text(&page->facts, value);
    rf_table_put_text(&page->facts, label);
}

void rf_page_note(rf_page *page, const char *section, const char *format, ...)
{
    rf_buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    rf_buffer_vprint(&text, format, arguments);
    va_end(arguments);
    rf_table_put_text(&page->notes, section);
    rf_table_put_text(&page->notes, rf_buffer_text(&text));
    rf_buffer_release(&text);
}

size_t rf_page_text_bytes(const char *text)
{
    size_t bytes = strlen("\"\",");

    for (const char *at = text; *at; at++) {
        bool is_coded = *at == '<' || (unsigned char)*at < ' ';

        bytes += is_coded ? strlen(ESCAPED_BRACKET) : strchr("\"\\", *at) ? 2 : 1;
    }
    return bytes;
}

size_t rf_page_put_text(rf_table *table, const char *text, size_t width)
{
    rf_buffer shortened = {0};

    rf_render_name(text, width, &shortened);
    rf_table_put_text(table, rf_buffer_text(&shortened));
    size_t bytes = rf_page_text_bytes(rf_buffer_text(&shortened));

    rf_buffer_release(&shortened);
    return bytes;
}

static void print_data(const rf_page *page, rf_buffer *out)
{
    rf_buffer json = {0};
    rf_span piece;

    rf_buffer_append_text(&json, "{");
    rf_buffer_append(&json, page->data.data, page->data.length);
    print_table(page, "facts", &page->facts, &json);
    print_table(page, "notes", &page->notes, &json);
    print_table(page, "panels", &page->panels, &json);
    json.length -= strlen(",\n");
    rf_buffer_append_text(&json, "}");
    for (rf_span rest = rf_buffer_span(&json); rf_span_next_field(&rest, "<", &piece);) {
        rf_buffer_append(out, piece.start, piece.length);
        rf_buffer_append_text(out, rest.start ? ESCAPED_BRACKET : "");
    }
    rf_buffer_release(&json);
}

static void fill_blank(const rf_page *page, rf_span blank, rf_buffer *out)
{
    const char *const texts[][2] = {
        {"style", rf_asset_style},     {"script", rf_asset_script},
        {"library", rf_asset_library}, {"licence", rf_asset_library_licence},
        {"version", RANKFOLD_VERSION},
    };

    if (rf_span_is(blank, "title")) {
        rf_markup_print_text(page->title, out);
    } else if (rf_span_is(blank, "data")) {
        print_data(page, out);
    }
    for (size_t i = 0; i < RF_COUNT_OF(texts); i++) {
        if (rf_span_is(blank, texts[i][0])) {
            rf_buffer_append_text(out, texts[i][1]);
        }
    }
}

bool rf_page_write(const rf_page *page, const char *path, rf_error *error)
{
    rf_buffer document = {0};
    rf_span rest = rf_span_of(rf_asset_page);
    rf_span piece;

    while (rf_span_next_field(&rest, "{{", &piece)) {
        rf_buffer_append(&document, piece.start, piece.length);
        if (rf_span_next_field(&rest, "}}", &piece)) {
            fill_blank(page, piece, &document);
        }
    }
    bool ok = rf_file_save(path, document.data, document.length, error);

    rf_buffer_release(&document);
    return ok;
}
