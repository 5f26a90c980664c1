#include "report/views/distribution_columns.h"

#include "base/memory.h"
#include "base/units.h"
#include "io/path.h"
#include "report/views/metric_columns.h"

const char *rf_view_unit(const rf_view_request *request)
{
    return rf_view_metric(request)->unit;
}

rf_view_totals rf_view_totals_of(const rf_view_request *request)
{
    return (rf_view_totals){{
        [RF_DEVICE_CPU] = rf_summary_device_total(request->summary, request->metric, RF_DEVICE_CPU),
        [RF_DEVICE_GPU] = rf_summary_device_total(request->summary, request->metric, RF_DEVICE_GPU),
    }};
}

rf_device rf_view_device_of(const rf_view_request *request, bool is_node, uint32_t row)
{
    const rf_summary *summary = request->summary;

    return request->is_split
               ? request->device
               : rf_row_stats_device(&(is_node ? &summary->tree : &summary->regions)->sums[row]);
}

void rf_distribution_columns_add(const rf_view_request *request, rf_table *table)
{
    const char *unit = rf_view_unit(request);
    const rf_column columns[] = {
        {"calls", RF_COLUMN_REAL},
        {"inclusive", RF_COLUMN_REAL, unit},
        {"exclusive", RF_COLUMN_REAL, unit},
        {"percent", RF_COLUMN_REAL, "%"},
        {"present", RF_COLUMN_INTEGER},
        {"mean", RF_COLUMN_REAL, unit},
        {"std", RF_COLUMN_REAL, unit},
        {"min", RF_COLUMN_REAL, unit},
        {"median", RF_COLUMN_REAL, unit},
        {"max", RF_COLUMN_REAL, unit},
        {"max_rank", RF_COLUMN_INTEGER},
        {"imbalance", RF_COLUMN_REAL, "x"},
        {"additive", RF_COLUMN_INTEGER},
        {"rank_mean", RF_COLUMN_REAL, unit},
        {"rank_max", RF_COLUMN_REAL, unit},
        {"top_rank", RF_COLUMN_INTEGER},
        {"thread_imbalance", RF_COLUMN_REAL, "x"},
        {"device", RF_COLUMN_TEXT},
        {"gpu_inclusive", RF_COLUMN_REAL, unit},
        {"gpu_exclusive", RF_COLUMN_REAL, unit},
    };

    for (size_t i = 0; i < RF_COUNT_OF(columns); i++) {
        rf_table_add_column(table, columns[i]);
    }
    rf_metric_columns_add(request, table);
}

void rf_distribution_columns_put(const rf_view_request *request, bool is_node, uint32_t row,
                                 rf_view_totals totals, rf_table *table)
{
    const rf_summary *summary = request->summary;
    const rf_statistics *statistics = is_node ? &summary->tree : &summary->regions;
    const rf_distribution *inclusive = rf_inclusive_of(statistics, row, request->metric);
    const rf_distribution *exclusive = rf_exclusive_of(statistics, row, request->metric);
    const rf_distribution *distribution = is_node ? inclusive : exclusive;
    uint32_t region = is_node ? summary->profile.tree.nodes[row].region : row;
    rf_aggregation aggregation = rf_view_metric(request)->aggregation;
    rf_device device = rf_view_device_of(request, is_node, row);
    rf_row_stats stats = rf_row_stats_of(summary, is_node, row, request->metric, device);
    bool is_split = request->is_split;

    rf_table_put_real(table, is_split ? stats.calls : statistics->sums[row].calls);
    rf_table_put_real(table, is_split ? stats.inclusive
                                      : rf_distribution_aggregate(inclusive, aggregation));
    rf_table_put_real(table, is_split ? stats.exclusive
                                      : rf_distribution_aggregate(exclusive, aggregation));
    rf_table_put_real(table, rf_units_percent(is_node ? stats.inclusive : stats.exclusive,
                                              totals.by_device[device]));
    rf_table_put_size(table, statistics->sums[row].present);
    rf_table_put_real(table, distribution->mean);
    rf_table_put_real(table, distribution->std);
    rf_table_put_real(table, distribution->min);
    rf_table_put_real(table, distribution->median);
    rf_table_put_real(table, distribution->max);
    rf_table_put_integer(table,
                         distribution->max_location < 0
                             ? -1
                             : summary->location_table.locations[distribution->max_location].rank);
    rf_table_put_real(table, stats.imbalance);
    rf_table_put_integer(table, summary->profile.regions.items[region].additive);
    rf_table_put_real(table, stats.rank_mean);
    rf_table_put_real(table, stats.rank_max);
    rf_table_put_integer(table, stats.top_rank);
    rf_table_put_real(table, stats.thread_imbalance);
    rf_table_lend_text(table, rf_device_name(device));
    rf_table_put_real(table, inclusive->gpu_sum);
    rf_table_put_real(table, exclusive->gpu_sum);
    rf_metric_columns_put_row(request, (rf_metric_source){is_node, row, device, true, true}, table);
}

void rf_distribution_columns_print_region(const rf_view_request *request, uint32_t region,
                                          rf_buffer *out)
{
    const rf_region *defined = &request->summary->profile.regions.items[region];

    rf_buffer_append_text(out, defined->name);
    if (request->is_human_readable && *defined->module) {
        char *mark = rf_text_format(" [%s]", rf_path_base(defined->module));

        /* HPCToolkit's names often have it already. */
        rf_buffer_append_text(out, rf_span_ends_with(rf_span_of(defined->name), mark) ? "" : mark);
        free(mark);
    }
    if (request->is_human_readable && !defined->additive) {
        rf_buffer_append_text(out, " (not in totals)");
    }
}
