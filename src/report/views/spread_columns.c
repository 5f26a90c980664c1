#include "report/views/spread_columns.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/units.h"

#include <math.h>

const char *rf_view_unit(const rf_view_request *request)
{
    return request->summary->profile.metrics.items[request->metric].unit;
}

void rf_add_spread_columns(const rf_view_request *request, rf_table *table)
{
    const char *unit = rf_view_unit(request);
    const rf_column columns[] = {
        {"calls", RF_COLUMN_REAL},           {"inclusive", RF_COLUMN_REAL, unit},
        {"exclusive", RF_COLUMN_REAL, unit}, {"percent", RF_COLUMN_REAL, "%"},
        {"present", RF_COLUMN_INTEGER},      {"mean", RF_COLUMN_REAL, unit},
        {"std", RF_COLUMN_REAL, unit},       {"min", RF_COLUMN_REAL, unit},
        {"median", RF_COLUMN_REAL, unit},    {"max", RF_COLUMN_REAL, unit},
        {"max_rank", RF_COLUMN_INTEGER},     {"imbalance", RF_COLUMN_REAL, "x"},
        {"additive", RF_COLUMN_INTEGER},
    };

    for (size_t i = 0; i < RF_COUNT_OF(columns); i++) {
        rf_table_add_column(table, columns[i]);
    }
}

void rf_put_spread(const rf_view_request *request, bool is_node, uint32_t row, double total,
                   rf_table *table)
{
    const rf_summary *summary = request->summary;
    const rf_statistics *statistics = is_node ? &summary->tree : &summary->regions;
    const rf_spread *inclusive = rf_inclusive_of(statistics, row, request->metric);
    const rf_spread *exclusive = rf_exclusive_of(statistics, row, request->metric);
    const rf_spread *spread = is_node ? inclusive : exclusive;
    uint32_t region = is_node ? summary->profile.tree.nodes[row].region : row;

    rf_table_put_real(table, statistics->sums[row].calls);
    rf_table_put_real(table, inclusive->sum);
    rf_table_put_real(table, exclusive->sum);
    rf_table_put_real(table, rf_percent(spread->sum, total));
    rf_table_put_size(table, statistics->sums[row].present);
    rf_table_put_real(table, spread->mean);
    rf_table_put_real(table, spread->std);
    rf_table_put_real(table, spread->min);
    rf_table_put_real(table, spread->median);
    rf_table_put_real(table, spread->max);
    rf_table_put_integer(table, spread->max_location < 0
                                    ? -1
                                    : summary->census.locations[spread->max_location].rank);
    rf_table_put_real(table, spread->mean_all > 0 ? spread->max / spread->mean_all : NAN);
    rf_table_put_integer(table, summary->profile.regions.items[region].additive);
}

void rf_print_region(const rf_view_request *request, uint32_t region, rf_buffer *out)
{
    const rf_region *defined = &request->summary->profile.regions.items[region];

    rf_buffer_append_text(out, defined->name);
    if (request->is_for_people && *defined->module) {
        rf_buffer_print(out, " [%s]", rf_path_base(defined->module));
    }
    if (request->is_for_people && !defined->additive) {
        rf_buffer_append_text(out, " (not in totals)");
    }
}
