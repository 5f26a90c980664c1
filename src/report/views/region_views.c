#include "report/views/region_views.h"

#include "analysis/overhead.h"
#include "base/memory.h"
#include "base/units.h"
#include "report/views/spread_columns.h"

#include <math.h>

static rf_table build_flat(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"group", RF_COLUMN_TEXT},
    };
    const rf_regions *regions = &request->summary->profile.regions;
    double total = rf_summary_total(request->summary, request->metric);
    rf_table table = rf_table_create("flat", columns, RF_COUNT_OF(columns));
    rf_buffer name = {0};

    rf_add_spread_columns(request, &table);
    for (uint32_t region = 0; region < regions->count; region++) {
        /* Only ranks that were left out may have it. */
        if (request->summary->regions.sums[region].present == 0) {
            continue;
        }
        name.length = 0;
        rf_print_region(request, region, &name);
        rf_table_put_text(&table, rf_buffer_text(&name));
        rf_table_put_text(&table, regions->items[region].module);
        rf_table_put_text(&table, regions->items[region].group);
        rf_put_spread(request, false, region, total, &table);
    }
    rf_buffer_release(&name);
    return table;
}

const rf_view rf_view_flat = {
    .name = "flat",
    .description = "each region, and how its exclusive value spreads over the locations",
    .build = build_flat,
    .default_sort = "exclusive",
    .summed = (const char *const[]){"calls", "exclusive", "percent", NULL},
    .columns_for_people =
        (const char *const[]){"percent", "exclusive", "inclusive", "calls", "mean", "max",
                              "max_rank", "imbalance", "name", NULL},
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
    double inclusive;
    double exclusive;
} method_sums;

/* A call inside another of the same method adds nothing to the inclusive value. */
static method_sums *sum_methods(const rf_view_request *request, const uint32_t *methods,
                                size_t count)
{
    const rf_summary *summary = request->summary;
    const rf_regions *regions = &summary->profile.regions;
    const rf_tree *tree = &summary->profile.tree;
    method_sums *sums = rf_allocate_zeroed(count, sizeof *sums);
    bool *outermost = rf_tree_outermost(tree, methods, count);

    for (size_t region = 0; region < regions->count; region++) {
        if (regions->items[region].additive && summary->regions.sums[region].present > 0) {
            sums[methods[region]].regions++;
            sums[methods[region]].calls += summary->regions.sums[region].calls;
            sums[methods[region]].exclusive +=
                rf_exclusive_of(&summary->regions, region, request->metric)->sum;
        }
    }
    for (size_t node = 0; node < tree->count; node++) {
        uint32_t region = tree->nodes[node].region;

        if (outermost[node] && regions->items[region].additive) {
            sums[methods[region]].inclusive +=
                rf_inclusive_of(&summary->tree, node, request->metric)->sum;
        }
    }
    free(outermost);
    return sums;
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
    };
    const rf_regions *regions = &request->summary->profile.regions;
    double total = rf_summary_total(request->summary, request->metric);
    rf_table table = rf_table_create("methods", columns, RF_COUNT_OF(columns));
    uint32_t *methods = rf_allocate_ids(regions->count);
    rf_strings names = {0};

    for (size_t region = 0; region < regions->count; region++) {
        methods[region] = rf_strings_add_name(&names, method_of(regions->items[region].name));
    }
    method_sums *sums = sum_methods(request, methods, names.count);

    for (size_t method = 0; method < names.count; method++) {
        if (sums[method].regions > 0) {
            rf_table_put_text(&table, names.items[method].start);
            rf_table_put_size(&table, sums[method].regions);
            rf_table_put_real(&table, sums[method].calls);
            rf_table_put_real(&table, sums[method].inclusive);
            rf_table_put_real(&table, sums[method].exclusive);
            rf_table_put_real(&table, rf_percent(sums[method].exclusive, total));
        }
    }
    free(sums);
    free(methods);
    rf_strings_release(&names);
    return table;
}

const rf_view rf_view_methods = {
    .name = "methods",
    .description = "totals by method name, over all objects or classes",
    .build = build_methods,
    .default_sort = "exclusive",
    .summed = (const char *const[]){"regions", "calls", "exclusive", "percent", NULL},
};

static const char *advice_for(const rf_summary *summary, uint32_t region, double total)
{
    if (rf_is_better_unmeasured(summary, region, total)) {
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
        {"advice", RF_COLUMN_TEXT},
    };
    const rf_summary *summary = request->summary;
    double total = rf_summary_total(summary, 0);
    rf_table table = rf_table_create("overhead", columns, RF_COUNT_OF(columns));

    for (uint32_t region = 0; region < summary->profile.regions.count; region++) {
        const rf_row_sums *sums = &summary->regions.sums[region];
        double corrected = rf_inclusive_of(&summary->regions, region, 0)->sum;
        double measured = corrected + sums->inclusive_overhead;

        if (sums->present == 0 || summary->profile.overhead.method <= RF_OVERHEAD_COMPENSATED) {
            continue;
        }
        rf_table_put_text(&table, summary->profile.regions.items[region].name);
        rf_table_put_real(&table, sums->calls);
        rf_table_put_real(&table, measured);
        rf_table_put_real(&table, corrected);
        rf_table_put_real(&table, rf_percent(sums->inclusive_overhead, measured));
        rf_table_put_real(&table, rf_instrumentation_cost(summary, region));
        rf_table_put_text(&table, advice_for(summary, region, total));
    }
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
