#include "report/views/sample_view.h"

#include "base/memory.h"

#include <inttypes.h>

/* The total of each of `events`, which the caller frees. */
static double *sum_by_event(const rf_table *samples, rf_strings *events)
{
    double *totals = rf_allocate_zeroed(rf_table_row_count(samples), sizeof *totals);

    for (size_t row = 0; row < rf_table_row_count(samples); row++) {
        rf_sample sample = rf_samples_row(samples, row);

        totals[rf_strings_add(events, rf_span_of(sample.event))] += (double)sample.count;
    }
    return totals;
}

static void put_row(rf_table *table, const rf_sample *sample, double total)
{
    char *address = rf_text_format("%" PRIx64, sample->address);

    rf_table_put_real(table, 100 * (double)sample->count / total);
    rf_table_put_integer(table, sample->count);
    rf_table_put_text(table, sample->event);
    rf_table_put_text(table, sample->module);
    rf_table_put_text(table, sample->symbol);
    rf_table_put_text(table, sample->file);
    rf_table_put_integer(table, sample->line);
    rf_table_put_text(table, sample->address == RF_NO_ADDRESS ? "" : address);
    rf_table_put_text(table, sample->instruction);
    rf_table_put_text(table, sample->source);
    free(address);
}

static rf_table build(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"percent", RF_COLUMN_REAL, "%"}, {"samples", RF_COLUMN_INTEGER},
        {"event", RF_COLUMN_TEXT},        {"module", RF_COLUMN_TEXT},
        {"name", RF_COLUMN_TEXT},         {"file", RF_COLUMN_TEXT},
        {"line", RF_COLUMN_INTEGER},      {"address", RF_COLUMN_TEXT},
        {"instruction", RF_COLUMN_TEXT},  {"source", RF_COLUMN_TEXT},
    };
    const rf_table *samples = &request->summary->profile.samples;
    rf_table table = rf_table_create("samples", columns, RF_COUNT_OF(columns));
    rf_strings events = {0};
    double *totals = sum_by_event(samples, &events);

    for (size_t row = 0; row < rf_table_row_count(samples); row++) {
        rf_sample sample = rf_samples_row(samples, row);

        if (sample.count > 0) {
            put_row(&table, &sample, totals[rf_strings_find(&events, rf_span_of(sample.event))]);
        }
    }
    rf_strings_release(&events);
    free(totals);
    return table;
}

const rf_view rf_view_samples = {
    .name = "samples",
    .description = "the instructions and source lines that were sampled",
    .build = build,
    .parts = RF_PART_SAMPLES,
    .default_sort = "samples",
    .summed = (const char *const[]){"samples", NULL},
    .human_columns = (const char *const[]){"percent", "samples", "event", "line", "address",
                                           "instruction", "name", NULL},
};
