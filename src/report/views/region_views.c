#include "report/views/region_views.h"

#include "analysis/overhead/overhead.h"
#include "base/memory.h"
#include "base/units.h"
#include "model/uncertainty.h"
#include "report/views/distribution_columns.h"
#include "report/views/metric_columns.h"

static rf_table build_flat(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"group", RF_COLUMN_TEXT},
    };
    const rf_regions *regions = &request->summary->profile.regions;
    rf_view_totals totals = rf_view_totals_of(request);
    rf_table table = rf_table_create("flat", columns, RF_COUNT_OF(columns));
    rf_buffer name = {0};

    rf_distribution_columns_add(request, &table);
    for (uint32_t region = 0; region < regions->count; region++) {
        rf_device device = rf_view_device_of(request, false, region);

        /* Only the other device, or ranks that were left out, may have it. */
        if (!rf_row_stats_of(request->summary, false, region, request->metric, device).is_present) {
            continue;
        }
        name.length = 0;
        rf_distribution_columns_print_region(request, region, &name);
        rf_table_put_text(&table, rf_buffer_text(&name));
        rf_table_put_text(&table, regions->items[region].module);
        rf_table_put_text(&table, regions->items[region].group);
        rf_distribution_columns_put(request, false, region, totals, &table);
    }
    rf_buffer_release(&name);
    return table;
}

const rf_view rf_view_flat = {
    .name = "flat",
    .description = "each region, and how its exclusive value spreads over the ranks",
    .build = build_flat,
    .has_devices = true,
    .default_sort = "exclusive",
    .summed = (const char *const[]){"calls", "exclusive", "percent", "gpu_exclusive", NULL},
    .human_columns = (const char *const[]){"device", "percent", "exclusive", "inclusive", "calls",
                                           "rank_mean", "rank_max", "imbalance", "top_rank",
                                           "thread_imbalance", "name", NULL},
};

/* What follows the last "." or "::" before any arguments or source position. */
static rf_span method_of(const char *name)
{
    rf_span method = {name, strcspn(name, "(")};
    const char *position = rf_span_find(method, " [");

    method = rf_span_between(name, position ? position : rf_span_end(method));
    for (const char *at = rf_span_end(method); at > method.start; at--) {
        if (at[-1] == '.' || (at[-1] == ':' && at - 1 > name && at[-2] == ':')) {
            method = rf_span_between(at, rf_span_end(method));
        }
    }
    return method.length > 0 ? method : rf_span_of(name);
}

typedef struct {
    size_t regions;
    double calls;
} method_counts;

/* A call inside another of the same method adds nothing to the inclusive value. */
static void sum_methods(const rf_view_request *request, rf_device device, const uint32_t *methods,
                        size_t count, method_counts *counts, rf_metric_sums *sums)
{
    const rf_summary *summary = request->summary;
    const rf_regions *regions = &summary->profile.regions;
    const rf_tree *tree = &summary->profile.tree;
    size_t width = rf_metric_columns_width(request);
    bool *outermost = rf_tree_outermost(tree, methods, count);

    for (size_t region = 0; region < regions->count; region++) {
        rf_row_stats stats = rf_row_stats_of(summary, false, region, request->metric, device);
        rf_metric_source source = {false, region, device, .has_exclusive = true};

        if (regions->items[region].additive && stats.is_present) {
            counts[methods[region]].regions++;
            counts[methods[region]].calls += stats.calls;
            rf_metric_columns_sum_row(request, source, sums + methods[region] * width);
        }
    }
    for (size_t node = 0; node < tree->count; node++) {
        uint32_t region = tree->nodes[node].region;
        rf_metric_source source = {true, node, device, .has_inclusive = true};

        if (outermost[node] && regions->items[region].additive) {
            rf_metric_columns_sum_row(request, source, sums + methods[region] * width);
        }
    }
    free(outermost);
}

static void put_methods(const rf_view_request *request, rf_device device, const uint32_t *methods,
                        const rf_strings *names, rf_table *table)
{
    double total = rf_summary_device_total(request->summary, request->metric, device);
    size_t width = rf_metric_columns_width(request);
    method_counts *counts = rf_allocate_zeroed(names->count, sizeof *counts);
    rf_metric_sums *sums = rf_allocate_zeroed(names->count * width, sizeof *sums);

    sum_methods(request, device, methods, names->count, counts, sums);
    for (size_t method = 0; method < names->count; method++) {
        const rf_metric_sums *own = sums + method * width;
        double exclusive = rf_metric_columns_value(request, own->exclusive);

        if (counts[method].regions > 0) {
            rf_table_put_text(table, names->items[method].start);
            rf_table_put_size(table, counts[method].regions);
            rf_table_put_real(table, counts[method].calls);
            rf_table_put_real(table, rf_metric_columns_value(request, own->inclusive));
            rf_table_put_real(table, exclusive);
            rf_table_put_real(table, rf_units_percent(exclusive, total));
            rf_table_lend_text(table, rf_device_name(device));
            rf_metric_columns_put(request, own, table);
        }
    }
    free(counts);
    free(sums);
}

static rf_table build_methods(const rf_view_request *request)
{
    const char *unit = rf_view_unit(request);
    const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"regions", RF_COLUMN_INTEGER},
        {"calls", RF_COLUMN_REAL},
        {"inclusive", RF_COLUMN_REAL, unit},
        {"exclusive", RF_COLUMN_REAL, unit},
        {"percent", RF_COLUMN_REAL, "%"},
        {"device", RF_COLUMN_TEXT},
    };
    const rf_regions *regions = &request->summary->profile.regions;
    rf_table table = rf_table_create("methods", columns, RF_COUNT_OF(columns));
    uint32_t *methods = rf_allocate_ids(regions->count);
    rf_strings names = {0};

    rf_metric_columns_add(request, &table);
    for (size_t region = 0; region < regions->count; region++) {
        methods[region] = rf_strings_add_name(&names, method_of(regions->items[region].name));
    }
    if (rf_view_wants(request, RF_DEVICE_CPU)) {
        put_methods(request, RF_DEVICE_CPU, methods, &names, &table);
    }
    if (rf_view_wants(request, RF_DEVICE_GPU) && rf_metric_is_sum(rf_view_metric(request))) {
        put_methods(request, RF_DEVICE_GPU, methods, &names, &table);
    }
    free(methods);
    rf_strings_release(&names);
    return table;
}

const rf_view rf_view_methods = {
    .name = "methods",
    .description = "totals by method name, over all objects or classes",
    .build = build_methods,
    .parts = RF_PART_TREE_STATISTICS,
    .has_devices = true,
    .default_sort = "exclusive",
    .summed = (const char *const[]){"regions", "calls", "exclusive", "percent", NULL},
    .human_columns = (const char *const[]){"device", "regions", "calls", "inclusive", "exclusive",
                                           "percent", "name", NULL},
};

static const char *advice_for(const rf_summary *summary, uint32_t region, double total)
{
    if (rf_overhead_is_better_unmeasured(summary, region, total)) {
        return "leave uninstrumented";
    }
    return rf_summary_is_mostly_overhead(summary, region) ? "mostly overhead" : "";
}

static rf_table build_overhead(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},          {"calls", RF_COLUMN_REAL},
        {"measured", RF_COLUMN_REAL, "s"}, {"corrected", RF_COLUMN_REAL, "s"},
        {"percent", RF_COLUMN_REAL, "%"},  {"cost", RF_COLUMN_REAL, "s"},
        {"advice", RF_COLUMN_TEXT},        {"uncertain", RF_COLUMN_INTEGER},
    };
    const rf_summary *summary = request->summary;
    double total = rf_summary_total(summary, 0);
    rf_table table = rf_table_create("overhead", columns, RF_COUNT_OF(columns));
    bool *uncertain = rf_uncertainty_marks(summary);

    for (uint32_t region = 0; region < summary->profile.regions.count; region++) {
        const rf_row_sums *sums = &summary->regions.sums[region];
        double corrected =
            rf_row_stats_of(summary, false, region, 0, rf_row_stats_device(sums)).inclusive;
        double measured = corrected + sums->inclusive_overhead;

        if (sums->present == 0 || summary->profile.overhead.method <= RF_OVERHEAD_COMPENSATED) {
            continue;
        }
        rf_table_put_text(&table, summary->profile.regions.items[region].name);
        rf_table_put_real(&table, sums->calls);
        rf_table_put_real(&table, measured);
        rf_table_put_real(&table, corrected);
        rf_table_put_real(&table, rf_units_percent(sums->inclusive_overhead, measured));
        rf_table_put_real(&table, rf_overhead_instrumentation_cost(summary, region));
        rf_table_put_text(&table, advice_for(summary, region, total));
        rf_table_put_integer(&table, uncertain[region]);
    }
    free(uncertain);
    return table;
}

const rf_view rf_view_overhead = {
    .name = "overhead",
    .description =
        "inclusive time before and after correction, and what measuring each region cost",
    .build = build_overhead,
    .default_sort = "cost",
    .summed = (const char *const[]){"calls", "cost", NULL},
};
