#include "model/samples.h"

#include "base/memory.h"
#include "base/sort.h"

const rf_column rf_sample_columns[RF_SAMPLE_COLUMN_COUNT] = {
    [RF_SAMPLE_MODULE] = {"module", RF_COLUMN_TEXT},
    [RF_SAMPLE_SYMBOL] = {"symbol", RF_COLUMN_TEXT},
    [RF_SAMPLE_FILE] = {"file", RF_COLUMN_TEXT},
    [RF_SAMPLE_LINE] = {"line", RF_COLUMN_INTEGER},
    [RF_SAMPLE_ADDRESS] = {"address", RF_COLUMN_HASH},
    [RF_SAMPLE_SOURCE] = {"source", RF_COLUMN_TEXT},
    [RF_SAMPLE_INSTRUCTION] = {"instruction", RF_COLUMN_TEXT},
    [RF_SAMPLE_EVENT] = {"event", RF_COLUMN_TEXT},
    [RF_SAMPLE_COUNT] = {"samples", RF_COLUMN_INTEGER},
};

static void ensure_columns(rf_table *samples)
{
    if (samples->column_count == 0) {
        *samples = rf_table_create("samples", rf_sample_columns, RF_SAMPLE_COLUMN_COUNT);
    }
}

static void put_text(rf_table *samples, const char *text)
{
    rf_table_put_text(samples, text ? text : "");
}

void rf_samples_add(rf_table *samples, rf_sample sample)
{
    ensure_columns(samples);
    put_text(samples, sample.module);
    put_text(samples, sample.symbol);
    put_text(samples, sample.file);
    rf_table_put_integer(samples, sample.line);
    rf_table_put_integer(samples, (int64_t)sample.address);
    put_text(samples, sample.source);
    put_text(samples, sample.instruction);
    put_text(samples, sample.event);
    rf_table_put_integer(samples, sample.count);
}

rf_sample rf_samples_row(const rf_table *samples, size_t row)
{
    const rf_cell *cells = rf_table_row(samples, row);

    return (rf_sample){
        .module = cells[RF_SAMPLE_MODULE].text,
        .symbol = cells[RF_SAMPLE_SYMBOL].text,
        .file = cells[RF_SAMPLE_FILE].text,
        .line = cells[RF_SAMPLE_LINE].integer,
        .address = (uint64_t)cells[RF_SAMPLE_ADDRESS].integer,
        .source = cells[RF_SAMPLE_SOURCE].text,
        .instruction = cells[RF_SAMPLE_INSTRUCTION].text,
        .event = cells[RF_SAMPLE_EVENT].text,
        .count = cells[RF_SAMPLE_COUNT].integer,
    };
}

/* Known before unknown, then bytewise. */
static int compare_texts(const char *a, const char *b)
{
    if (a == b) {
        return 0;
    }
    return *a && *b ? strcmp(a, b) : RF_COMPARE(*a == '\0', *b == '\0');
}

static int compare_lines(const rf_cell *a, const rf_cell *b)
{
    int order = compare_texts(a[RF_SAMPLE_FILE].text, b[RF_SAMPLE_FILE].text);

    return order != 0 ? order
                      : RF_COMPARE((uint64_t)a[RF_SAMPLE_LINE].integer,
                                   (uint64_t)b[RF_SAMPLE_LINE].integer);
}

static int compare_rows(const void *samples, uint32_t first, uint32_t second)
{
    static const size_t names[] = {RF_SAMPLE_MODULE, RF_SAMPLE_SYMBOL, RF_SAMPLE_EVENT};
    const rf_cell *a = rf_table_row(samples, first);
    const rf_cell *b = rf_table_row(samples, second);
    uint64_t address = (uint64_t)a[RF_SAMPLE_ADDRESS].integer;
    int order = 0;

    for (size_t i = 0; order == 0 && i < RF_COUNT_OF(names); i++) {
        order = compare_texts(a[names[i]].text, b[names[i]].text);
    }
    if (order == 0) {
        order = RF_COMPARE(address, (uint64_t)b[RF_SAMPLE_ADDRESS].integer);
    }
    return order == 0 && address == RF_NO_ADDRESS ? compare_lines(a, b) : order;
}

/* Where rows disagree, what is kept does not depend on their order. */
static void absorb(rf_cell *row, const rf_cell *other)
{
    uint64_t sum =
        (uint64_t)row[RF_SAMPLE_COUNT].integer + (uint64_t)other[RF_SAMPLE_COUNT].integer;

    row[RF_SAMPLE_COUNT].integer = (int64_t)sum;
    if (compare_lines(other, row) < 0) {
        row[RF_SAMPLE_FILE] = other[RF_SAMPLE_FILE];
        row[RF_SAMPLE_LINE] = other[RF_SAMPLE_LINE];
    }
    for (size_t column = RF_SAMPLE_SOURCE; column <= RF_SAMPLE_INSTRUCTION; column++) {
        if (compare_texts(other[column].text, row[column].text) < 0) {
            row[column] = other[column];
        }
    }
}

void rf_samples_sort(rf_table *samples)
{
    size_t count = rf_table_row_count(samples);

    if (count == 0) {
        return;
    }
    uint32_t *order = rf_sort_order(count, compare_rows, samples);
    rf_cell *sorted = rf_allocate(samples->cell_count, sizeof *sorted);
    rf_cell *end = sorted;

    for (size_t i = 0; i < count; i++) {
        const rf_cell *row = rf_table_row(samples, order[i]);

        if (i > 0 && compare_rows(samples, order[i - 1], order[i]) == 0) {
            absorb(end - RF_SAMPLE_COLUMN_COUNT, row);
        } else {
            memcpy(end, row, RF_SAMPLE_COLUMN_COUNT * sizeof *row);
            end += RF_SAMPLE_COLUMN_COUNT;
        }
    }
    free(order);
    free(samples->cells);
    samples->cells = sorted;
    samples->cell_capacity = samples->cell_count;
    samples->cell_count = (size_t)(end - sorted);
}

void rf_samples_merge(rf_table *samples, rf_span packed)
{
    if (packed.length > 0) {
        ensure_columns(samples);
        rf_table_append_rows(samples, packed);
        rf_samples_sort(samples);
    }
}
