#include "report/views/metric_columns.h"

#include "model/derived.h"
#include "model/row_stats.h"

#include <math.h>

static void append(rf_metric_list *list, uint32_t metric)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == metric) {
            return;
        }
    }
    list->items = rf_reallocate(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = metric;
}

/* Returns the end of the longest name that the list starts with, or NULL. */
static const char *take_name(const rf_summary *summary, const char *names, size_t *metric,
                             rf_error *error)
{
    for (const char *end = names + strlen(names); end;
         end = rf_span_find_last(rf_span_between(names, end), ",")) {
        char *name = rf_span_copy(rf_span_trim(rf_span_between(names, end)));
        bool is_found = rf_summary_find_metric(summary, name, metric, error);

        free(name);
        if (is_found) {
            return end;
        }
    }
    return NULL;
}

bool rf_metric_columns_parse(const char *names, rf_view_request *request, rf_error *error)
{
    if (!names) {
        return rf_summary_find_metric(request->summary, NULL, &request->metric, error);
    }
    do {
        size_t metric;

        names = take_name(request->summary, names, &metric, error);
        if (!names) {
            return false;
        }
        append(&request->listed, (uint32_t)metric);
    } while (*names++ == ',');
    request->metric = request->listed.items[0];
    return true;
}

static void append_operands(const rf_view_request *request, size_t metric, rf_metric_list *list)
{
    rf_formula formula;

    if (rf_derived_formula(&request->summary->profile, metric, &formula)) {
        for (size_t i = 0; i < formula.operand_count; i++) {
            append(list, formula.operands[i]);
        }
    }
}

rf_metric_list rf_metric_columns_plan(const rf_view_request *request)
{
    rf_metric_list columns = {0};

    append_operands(request, request->metric, &columns);
    for (size_t i = 0; request->listed.count > 1 && i < request->listed.count; i++) {
        append(&columns, request->listed.items[i]);
        append_operands(request, request->listed.items[i], &columns);
    }
    return columns;
}

static const rf_metric *metric_of(const rf_view_request *request, uint32_t metric)
{
    static const rf_metric calls = {"calls", ""};

    return metric == RF_FORMULA_CALLS ? &calls : &request->summary->profile.metrics.items[metric];
}

/* The metric at a position of a row's sums. */
static uint32_t metric_at(const rf_view_request *request, size_t position)
{
    return position == 0 ? (uint32_t)request->metric : request->columns.items[position - 1];
}

static char *column_name(const rf_view_request *request, uint32_t metric, bool is_inclusive)
{
    return rf_text_format("%s:%s", is_inclusive ? "inclusive" : "exclusive",
                          metric_of(request, metric)->name);
}

void rf_metric_columns_add(const rf_view_request *request, rf_table *table)
{
    for (size_t i = 0; i < 2 * request->columns.count; i++) {
        uint32_t metric = request->columns.items[i / 2];
        char *name = column_name(request, metric, i % 2 == 0);

        rf_table_add_column(table,
                            (rf_column){name, RF_COLUMN_REAL, metric_of(request, metric)->unit});
        free(name);
    }
}

static void add_known(rf_aggregate *sum, const rf_metric *metric, double value)
{
    if (!isnan(value)) {
        rf_aggregate_add(sum, metric->aggregation, value);
    }
}

static void sum_metric(const rf_view_request *request, rf_metric_source source, uint32_t metric,
                       rf_metric_sums *sums)
{
    const rf_summary *summary = request->summary;
    const rf_statistics *statistics = source.is_node ? &summary->tree : &summary->regions;
    bool is_calls = metric == RF_FORMULA_CALLS;
    rf_row_stats stats =
        rf_row_stats_of(summary, source.is_node, source.row, is_calls ? 0 : metric, source.device);

    if (is_calls) {
        const rf_row_sums *row = &statistics->sums[source.row];

        stats.inclusive = stats.exclusive =
            source.device == RF_DEVICE_GPU ? row->gpu_calls : row->calls - row->gpu_calls;
    }
    if (source.has_inclusive &&
        (is_calls || rf_inclusive_of(statistics, source.row, metric)->max_location >= 0)) {
        add_known(&sums->inclusive, metric_of(request, metric), stats.inclusive);
    }
    if (source.has_exclusive &&
        (is_calls || rf_exclusive_of(statistics, source.row, metric)->max_location >= 0)) {
        add_known(&sums->exclusive, metric_of(request, metric), stats.exclusive);
    }
}

void rf_metric_columns_sum_row(const rf_view_request *request, rf_metric_source source,
                               rf_metric_sums *sums)
{
    for (size_t i = 0; i < rf_metric_columns_width(request); i++) {
        sum_metric(request, source, metric_at(request, i), &sums[i]);
    }
}

static bool has_value(const rf_values *values, size_t cell)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        if (!isnan(rf_values_cells(values, entry)[cell])) {
            return true;
        }
    }
    return false;
}

void rf_metric_columns_sum_location(const rf_view_request *request, const rf_location *location,
                                    rf_metric_sums *sums)
{
    const rf_regions *regions = &request->summary->profile.regions;

    for (size_t i = 0; i < rf_metric_columns_width(request); i++) {
        uint32_t id = metric_at(request, i);
        const rf_metric *metric = metric_of(request, id);

        sums[i] = (rf_metric_sums){0};
        if (location->facts.kind != RF_LOCATION_METRICS &&
            has_value(&location->flat, rf_formula_cell(id, false))) {
            add_known(&sums[i].exclusive, metric,
                      id == RF_FORMULA_CALLS
                          ? rf_location_total(location, regions, RF_CALLS)
                          : rf_location_aggregate(location, regions, id, metric->aggregation));
        }
    }
}

/* Unlike the request's own metric, that of a column is unknown where it was not measured. */
static double value_at(const rf_view_request *request, size_t position, rf_aggregate sum)
{
    return position > 0 && sum.count == 0
               ? NAN
               : rf_aggregate_value_of_regions(
                     sum, metric_of(request, metric_at(request, position))->aggregation);
}

void rf_metric_columns_merge(const rf_view_request *request, const rf_metric_sums *from,
                             rf_metric_sums *into)
{
    for (size_t i = 0; i < rf_metric_columns_width(request); i++) {
        add_known(&into[i].exclusive, metric_of(request, metric_at(request, i)),
                  value_at(request, i, from[i].exclusive));
    }
}

double rf_metric_columns_value(const rf_view_request *request, rf_aggregate sum)
{
    return value_at(request, 0, sum);
}

void rf_metric_columns_put(const rf_view_request *request, const rf_metric_sums *sums,
                           rf_table *table)
{
    for (size_t i = 1; i < rf_metric_columns_width(request); i++) {
        rf_table_put_real(table, value_at(request, i, sums[i].inclusive));
        rf_table_put_real(table, value_at(request, i, sums[i].exclusive));
    }
}

void rf_metric_columns_put_row(const rf_view_request *request, rf_metric_source source,
                               rf_table *table)
{
    for (size_t i = 1; i < rf_metric_columns_width(request); i++) {
        rf_metric_sums sums = {0};

        sum_metric(request, source, metric_at(request, i), &sums);
        rf_table_put_real(table, value_at(request, i, sums.inclusive));
        rf_table_put_real(table, value_at(request, i, sums.exclusive));
    }
}

static size_t find_column(const rf_view_request *request, const rf_table *table, uint32_t metric,
                          bool is_inclusive)
{
    char *name = column_name(request, metric, is_inclusive);
    size_t column = rf_reshape_find_column(table, name);

    free(name);
    return column;
}

static void evaluate_column(const rf_view_request *request, const rf_formula *formula,
                            bool is_inclusive, size_t column, rf_table *table, size_t first_row)
{
    size_t sources[RF_FORMULA_MAX_OPERANDS];
    bool has_columns = column < table->column_count;

    for (size_t k = 0; k < formula->operand_count; k++) {
        sources[k] = find_column(request, table, formula->operands[k], is_inclusive);
        has_columns &= sources[k] < table->column_count;
    }
    for (size_t row = first_row; has_columns && row < rf_table_row_count(table); row++) {
        rf_cell *cells = rf_table_row(table, row);
        double operands[RF_FORMULA_MAX_OPERANDS];

        for (size_t k = 0; k < formula->operand_count; k++) {
            operands[k] = cells[sources[k]].real;
        }
        cells[column].real = rf_formula_value(formula, operands);
    }
}

void rf_metric_columns_evaluate(const rf_view_request *request, rf_table *table, size_t first_row)
{
    for (size_t i = 0; i < 2 * rf_metric_columns_width(request); i++) {
        uint32_t metric = metric_at(request, i / 2);
        bool is_inclusive = i % 2;
        rf_formula formula;

        if (metric != RF_FORMULA_CALLS &&
            rf_derived_formula(&request->summary->profile, metric, &formula)) {
            size_t column =
                i / 2 == 0 ? rf_reshape_find_column(table, is_inclusive ? "inclusive" : "exclusive")
                           : find_column(request, table, metric, is_inclusive);

            evaluate_column(request, &formula, is_inclusive, column, table, first_row);
        }
    }
}

void rf_metric_columns_list_summed(const rf_view_request *request, rf_words *names)
{
    if (!request->is_split &&
        rf_location_table_has_both_devices(&request->summary->location_table)) {
        return;
    }
    for (size_t i = 0; i < request->columns.count; i++) {
        if (rf_metric_is_sum(metric_of(request, request->columns.items[i]))) {
            rf_words_take(names, column_name(request, request->columns.items[i], false));
        }
    }
}

void rf_metric_columns_list_shown(const rf_view_request *request, bool is_inclusive,
                                  rf_words *names)
{
    for (size_t i = 0; request->listed.count > 1 && i < request->listed.count; i++) {
        rf_words_take(names, column_name(request, request->listed.items[i], is_inclusive));
    }
}
