/* Samples by binary, then symbol, then source line and instruction. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "io/path.h"
#include "report/appearance.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_BINARIES = 50, MAX_SYMBOLS = 2000, LONGEST_TEXT = 300 };
enum { MAX_NAME_BYTES = 300000, MAX_LISTING_BYTES = 800000, BYTES_OF_NUMBERS = 32 };

typedef enum { LIST_NOTHING, LIST_HOT_ROWS, LIST_ALL } listing;

/* The neighbouring rows of one symbol, or the neighbouring symbols of one binary; of one event. */
typedef struct {
    rf_sample sample; /* the first */
    size_t first;
    size_t end;
    double samples;
    bool is_kept;
    listing listed;
} range;

typedef struct {
    const rf_table *rows;
    range *symbols;
    size_t symbol_count;
    range *binaries;
    size_t binary_count;
    rf_table binary_table;
    rf_table symbol_table;
    rf_table line_table;
} sample_section;

static int compare_descending(const range *a, const range *b)
{
    return a->samples != b->samples ? RF_COMPARE(b->samples, a->samples)
                                    : RF_COMPARE(a->first, b->first);
}

static int compare_binaries(const void *one, const void *other)
{
    const range *a = one;
    const range *b = other;
    int order = strcmp(a->sample.event, b->sample.event);

    return order != 0 ? order : compare_descending(a, b);
}

static int compare_symbols(const void *a, const void *b)
{
    int order = strcmp(((const range *)a)->sample.module, ((const range *)b)->sample.module);

    return order != 0 ? order : compare_binaries(a, b);
}

/* A table keeps each text once, so that equal texts are equal pointers. */
static void extend(range *list, size_t *count, rf_sample key, size_t item, double samples)
{
    const rf_sample *last = *count > 0 ? &list[*count - 1].sample : NULL;

    if (!last || last->module != key.module || last->symbol != key.symbol ||
        last->event != key.event) {
        list[(*count)++] = (range){key, item};
    }
    list[*count - 1].end = item + 1;
    list[*count - 1].samples += samples;
}

static void group_rows(sample_section *self)
{
    size_t row_count = rf_table_row_count(self->rows);

    self->symbols = rf_allocate(row_count, sizeof *self->symbols);
    for (size_t row = 0; row < row_count; row++) {
        rf_sample sample = rf_samples_row(self->rows, row);

        extend(self->symbols, &self->symbol_count, sample, row, (double)sample.count);
    }
    rf_sort(self->symbols, self->symbol_count, sizeof(range), compare_symbols);
    self->binaries = rf_allocate(self->symbol_count, sizeof *self->binaries);
    for (size_t i = 0; i < self->symbol_count; i++) {
        rf_sample key = self->symbols[i].sample;

        key.symbol = NULL;
        extend(self->binaries, &self->binary_count, key, i, self->symbols[i].samples);
    }
    rf_sort(self->binaries, self->binary_count, sizeof(range), compare_binaries);
}

/* The end of the binaries that have the same event as the one at `first`. */
static size_t end_of_event(const sample_section *self, size_t first)
{
    size_t end = first;

    while (end < self->binary_count &&
           self->binaries[end].sample.event == self->binaries[first].sample.event) {
        end++;
    }
    return end;
}

static void apply_threshold(range *list, size_t count, rf_top top, size_t most)
{
    double total = 0;

    for (size_t i = 0; i < count; i++) {
        total += list[i].samples;
    }
    for (size_t i = 0; i < RF_MIN(count, most); i++) {
        list[i].is_kept = rf_reshape_top_keeps(top, i, rf_units_percent(list[i].samples, total));
    }
}

static void apply_thresholds(sample_section *self, const rf_report_options *options)
{
    for (size_t first = 0, end = 0; first < self->binary_count; first = end) {
        end = end_of_event(self, first);
        apply_threshold(self->binaries + first, end - first, options->binaries, MAX_BINARIES);
    }
    for (const range *binary = self->binaries; binary < self->binaries + self->binary_count;
         binary++) {
        apply_threshold(self->symbols + binary->first, binary->end - binary->first,
                        options->symbols, binary->is_kept ? MAX_SYMBOLS : 0);
    }
}

static size_t listing_bytes(const sample_section *self, const range *symbol, listing listed)
{
    size_t bytes = 0;

    for (size_t row = symbol->first; row < symbol->end; row++) {
        rf_sample sample = rf_samples_row(self->rows, row);

        if (listed == LIST_ALL || (listed == LIST_HOT_ROWS && sample.count != 0)) {
            bytes += rf_page_text_bytes(sample.file) + rf_page_text_bytes(sample.source) +
                     rf_page_text_bytes(sample.instruction) + BYTES_OF_NUMBERS;
        }
    }
    return bytes;
}

/* Spends the room on the heaviest symbols of any binary. Returns how many listings are cut. */
static size_t fit_page(sample_section *self)
{
    double *weights = rf_allocate(self->symbol_count, sizeof *weights);
    size_t room = MAX_LISTING_BYTES;
    size_t name_bytes = 0;
    size_t kept = 0;
    size_t cut = 0;

    for (size_t i = 0; i < self->symbol_count; i++) {
        weights[i] = self->symbols[i].samples;
    }
    uint32_t *order = rf_sort_order_descending(weights, self->symbol_count);

    for (size_t i = 0; i < self->symbol_count; i++) {
        range *symbol = &self->symbols[order[i]];

        symbol->is_kept &= kept < MAX_SYMBOLS && name_bytes < MAX_NAME_BYTES;
        if (symbol->is_kept) {
            symbol->listed = LIST_ALL;
            while (listing_bytes(self, symbol, symbol->listed) > room) {
                symbol->listed--;
            }
            room -= listing_bytes(self, symbol, symbol->listed);
            name_bytes += rf_page_text_bytes(symbol->sample.symbol);
            cut += symbol->listed != LIST_ALL;
            kept++;
        }
    }
    free(order);
    free(weights);
    return cut;
}

static void add_listing(sample_section *self, const range *symbol)
{
    for (size_t row = symbol->first; symbol->listed != LIST_NOTHING && row < symbol->end; row++) {
        rf_sample sample = rf_samples_row(self->rows, row);
        char address[20] = "";

        if (symbol->listed == LIST_HOT_ROWS && sample.count == 0) {
            continue;
        }
        if (sample.address != RF_NO_ADDRESS) {
            snprintf(address, sizeof address, "%" PRIx64, sample.address);
        }
        rf_table_put_size(&self->line_table, rf_table_row_count(&self->symbol_table));
        rf_table_put_text(&self->line_table, address);
        rf_table_put_text(&self->line_table, sample.file);
        rf_table_put_integer(&self->line_table, sample.line);
        rf_table_put_text(&self->line_table, sample.source);
        rf_table_put_text(&self->line_table, sample.instruction);
        rf_table_put_integer(&self->line_table, sample.count);
    }
}

/* Adds a row that stands for all of the list that is not kept. `begin` is its first cell. */
static void put_rest(const range *list, size_t count, rf_cell begin, rf_table *table)
{
    size_t folded = 0;
    double samples = 0;

    for (size_t i = 0; i < count; i++) {
        folded += !list[i].is_kept;
        samples += list[i].is_kept ? 0 : list[i].samples;
    }
    if (folded == 0) {
        return;
    }
    if (table->columns[0].type == RF_COLUMN_TEXT) {
        rf_table_put_text(table, begin.text);
    } else {
        rf_table_put_integer(table, begin.integer);
    }
    rf_table_put_text(table, "");
    rf_table_put_text(table, "");
    rf_table_put_real(table, samples);
    rf_table_put_size(table, folded);
}

static void put_item(const char *name, const char *label, double samples, rf_table *table)
{
    rf_page_put_text(table, name, LONGEST_TEXT);
    rf_page_put_text(table, label, LONGEST_TEXT);
    rf_table_put_real(table, samples);
    rf_table_put_integer(table, 0);
}

static void add_binary(sample_section *self, const range *binary)
{
    int64_t id = (int64_t)rf_table_row_count(&self->binary_table);
    rf_buffer label = {0};

    for (size_t i = binary->first; i < binary->end; i++) {
        const range *symbol = &self->symbols[i];

        if (symbol->is_kept) {
            add_listing(self, symbol);
            label.length = 0;
            rf_appearance_print_label(symbol->sample.symbol, &label);
            rf_table_put_integer(&self->symbol_table, id);
            put_item(symbol->sample.symbol, rf_buffer_text(&label), symbol->samples,
                     &self->symbol_table);
        }
    }
    put_rest(self->symbols + binary->first, binary->end - binary->first, (rf_cell){.integer = id},
             &self->symbol_table);
    rf_table_put_text(&self->binary_table, binary->sample.event);
    put_item(binary->sample.module, rf_path_base(binary->sample.module), binary->samples,
             &self->binary_table);
    rf_buffer_release(&label);
}

static void add_binaries(sample_section *self)
{
    for (size_t first = 0, end = 0; first < self->binary_count; first = end) {
        end = end_of_event(self, first);
        for (size_t i = first; i < end && self->binaries[i].is_kept; i++) {
            add_binary(self, &self->binaries[i]);
        }
        put_rest(self->binaries + first, end - first,
                 (rf_cell){.text = self->binaries[first].sample.event}, &self->binary_table);
    }
}

static rf_table create_list(const char *name, rf_column first)
{
    const rf_column columns[] = {
        first,
        {"name", RF_COLUMN_TEXT},
        {"label", RF_COLUMN_TEXT},
        {"samples", RF_COLUMN_REAL},
        {"folded", RF_COLUMN_INTEGER},
    };

    return rf_table_create(name, columns, RF_COUNT_OF(columns));
}

void rf_sections_samples(rf_report *report)
{
    static const rf_column line_columns[] = {
        {"symbol", RF_COLUMN_INTEGER},  {"address", RF_COLUMN_TEXT},
        {"file", RF_COLUMN_TEXT},       {"line", RF_COLUMN_INTEGER},
        {"source", RF_COLUMN_TEXT},     {"instruction", RF_COLUMN_TEXT},
        {"samples", RF_COLUMN_INTEGER},
    };
    sample_section self = {
        .rows = &report->summary->profile.samples,
        .binary_table = create_list("sample_binaries", (rf_column){"event", RF_COLUMN_TEXT}),
        .symbol_table = create_list("sample_symbols", (rf_column){"binary", RF_COLUMN_INTEGER}),
        .line_table = rf_table_create("sample_lines", line_columns, RF_COUNT_OF(line_columns)),
    };

    group_rows(&self);
    apply_thresholds(&self, report->options);
    size_t cut = fit_page(&self);

    if (cut > 0) {
        rf_page_note(
            &report->page, "samples",
            "For lack of room, %s listing%s left out or cut to the rows that have samples.",
            rf_units_label_count((double)cut).text, cut == 1 ? " is" : "s are");
    }
    add_binaries(&self);
    rf_page_take_table(&report->page, &self.binary_table);
    rf_page_take_table(&report->page, &self.symbol_table);
    rf_page_take_table(&report->page, &self.line_table);
    free(self.symbols);
    free(self.binaries);
}
