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

static int compare_cells(rf_column_type type, rf_cell a, rf_cell b)
{
    if (type == RF_COLUMN_TEXT) {
        return a.text == b.text ? 0 : strcmp(a.text, b.text);
    }
    return RF_COMPARE((uint64_t)a.integer, (uint64_t)b.integer);
}

static int compare_rows(const void *samples, uint32_t a, uint32_t b)
{
    static const size_t keys[] = {
        RF_SAMPLE_MODULE, RF_SAMPLE_SYMBOL, RF_SAMPLE_EVENT,  RF_SAMPLE_ADDRESS,
        RF_SAMPLE_FILE,   RF_SAMPLE_LINE,   RF_SAMPLE_SOURCE, RF_SAMPLE_INSTRUCTION,
    };
    int order = 0;

    for (size_t i = 0; order == 0 && i < RF_COUNT_OF(keys); i++) {
        order = compare_cells(rf_sample_columns[keys[i]].type, rf_table_row(samples, a)[keys[i]],
                              rf_table_row(samples, b)[keys[i]]);
    }
    return order;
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
            rf_cell *sum = end - RF_SAMPLE_COLUMN_COUNT + RF_SAMPLE_COUNT;

            sum->integer =
                (int64_t)((uint64_t)sum->integer + (uint64_t)row[RF_SAMPLE_COUNT].integer);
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
