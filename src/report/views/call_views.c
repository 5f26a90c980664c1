#include "report/views/call_views.h"

#include "base/units.h"
#include "report/render.h"
#include "report/views/distribution_columns.h"
#include "report/views/metric_columns.h"

#include <math.h>

enum { NAME_WIDTH = 60 };

/* The calls between the chosen regions and one other. */
typedef struct {
    size_t paths;
    double calls;
    double recursive_calls;
    uint32_t counted_until; /* the end of the last subtree whose inclusive value counted */
} edge;

typedef struct {
    const rf_view_request *request;
    rf_device device;
    edge *edges;          /* by the other region */
    rf_metric_sums *sums; /* likewise, a row each */
    double whole;         /* the inclusive value of the chosen regions */
} neighbours;

/* Returns for each node the first one after its subtree. The caller frees them. */
static uint32_t *subtree_ends(const rf_tree *tree)
{
    uint32_t *ends = rf_allocate_zeroed(tree->count, sizeof *ends);

    for (uint32_t node = (uint32_t)tree->count; node-- > 0;) {
        uint32_t parent = tree->nodes[node].parent;

        ends[node] = RF_MAX(ends[node], node + 1);
        if (parent != RF_NONE) {
            ends[parent] = RF_MAX(ends[parent], ends[node]);
        }
    }
    return ends;
}

static void add_call(neighbours *self, uint32_t other, uint32_t node, double calls,
                     bool is_recursive)
{
    edge *found = &self->edges[other];

    found->paths++;
    found->calls += calls;
    found->recursive_calls += is_recursive ? calls : 0;
    rf_metric_columns_sum_row(self->request,
                              (rf_metric_source){true, node, self->device, !is_recursive, true},
                              self->sums + other * rf_metric_columns_width(self->request));
}

/* A call is recursive if its inclusive value is a part of one that has counted for the same row. */
static void walk(neighbours *self, bool is_callers)
{
    const rf_view_request *request = self->request;
    const rf_tree *tree = &request->summary->profile.tree;
    uint32_t *ends = subtree_ends(tree);
    uint32_t chosen_until = 0;

    for (uint32_t node = 0; node < tree->count; node++) {
        rf_node own = tree->nodes[node];
        uint32_t caller = own.parent == RF_NONE ? RF_NONE : tree->nodes[own.parent].region;
        rf_row_stats stats =
            rf_row_stats_of(request->summary, true, node, request->metric, self->device);
        bool is_chosen = request->regions[own.region];
        bool is_nested = node < chosen_until;

        if (!stats.is_present) {
            continue;
        }
        if (is_chosen && !is_nested) {
            chosen_until = ends[node];
            self->whole += stats.inclusive;
        }
        if (caller != RF_NONE && is_callers && is_chosen) {
            add_call(self, caller, node, stats.calls, is_nested);
        } else if (caller != RF_NONE && !is_callers && request->regions[caller]) {
            uint32_t *until = &self->edges[own.region].counted_until;

            add_call(self, own.region, node, stats.calls, is_chosen || node < *until);
            *until = RF_MAX(*until, ends[node]);
        }
    }
    free(ends);
}

static void put_edge(const neighbours *self, uint32_t region, bool is_callers, rf_table *table)
{
    const rf_view_request *request = self->request;
    const rf_profile *profile = &request->summary->profile;
    const rf_metric_sums *sums = self->sums + region * rf_metric_columns_width(request);
    const edge *found = &self->edges[region];
    double inclusive = rf_metric_columns_value(request, sums->inclusive);
    rf_buffer name = {0};

    rf_distribution_columns_print_region(request, region, &name);
    if (request->is_human_readable && found->recursive_calls > 0) {
        rf_buffer_append_text(&name, found->recursive_calls < found->calls ? " (partly recursive)"
                                                                           : " (recursive)");
    }
    rf_table_put_text(table, rf_buffer_text(&name));
    rf_table_put_text(table, profile->regions.items[region].module);
    rf_table_put_real(table, found->calls);
    rf_table_put_real(table, inclusive);
    rf_table_put_real(table, rf_metric_columns_value(request, sums->exclusive));
    rf_table_put_real(table, rf_metric_is_sum(rf_view_metric(request))
                                 ? rf_units_percent(inclusive, self->whole)
                                 : NAN);
    rf_table_put_real(table, found->recursive_calls);
    rf_table_put_size(table, found->paths);
    rf_table_put_integer(table, is_callers || profile->regions.items[region].additive);
    rf_table_lend_text(table, rf_device_name(self->device));
    rf_table_lend_text(table, rf_tree_kind_name(profile->tree_kind));
    rf_metric_columns_put(request, sums, table);
    rf_buffer_release(&name);
}

static rf_table build(const rf_view_request *request, bool is_callers)
{
    const char *unit = rf_view_unit(request);
    const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"calls", RF_COLUMN_REAL},
        {"inclusive", RF_COLUMN_REAL, unit},
        {"exclusive", RF_COLUMN_REAL, unit},
        {"percent", RF_COLUMN_REAL, "%"},
        {"recursive_calls", RF_COLUMN_REAL},
        {"paths", RF_COLUMN_INTEGER},
        {"additive", RF_COLUMN_INTEGER},
        {"device", RF_COLUMN_TEXT},
        {"tree_kind", RF_COLUMN_TEXT},
    };
    size_t count = request->summary->profile.regions.count;
    rf_table table =
        rf_table_create(is_callers ? "callers" : "callees", columns, RF_COUNT_OF(columns));

    rf_metric_columns_add(request, &table);
    for (rf_device device = 0; device < RF_DEVICE_COUNT; device++) {
        /* A metric that is no sum has no part for each device. */
        if (!rf_view_wants(request, device) ||
            (!rf_metric_is_sum(rf_view_metric(request)) &&
             device != rf_location_table_main_device(&request->summary->location_table))) {
            continue;
        }
        neighbours self = {
            .request = request,
            .device = device,
            .edges = rf_allocate_zeroed(count, sizeof *self.edges),
            .sums = rf_allocate_zeroed(count * rf_metric_columns_width(request), sizeof *self.sums),
        };

        walk(&self, is_callers);
        for (uint32_t region = 0; region < count; region++) {
            if (self.edges[region].paths > 0) {
                put_edge(&self, region, is_callers, &table);
            }
        }
        free(self.edges);
        free(self.sums);
    }
    return table;
}

static rf_table build_callers(const rf_view_request *request)
{
    return build(request, true);
}

static rf_table build_callees(const rf_view_request *request)
{
    return build(request, false);
}

static void print_chosen(const rf_view_request *request, rf_buffer *out)
{
    const rf_regions *regions = &request->summary->profile.regions;
    size_t count = 0;

    for (size_t region = 0; region < regions->count; region++) {
        if (request->regions[region] && count++ == 0) {
            rf_render_name(regions->items[region].name, NAME_WIDTH, out);
        }
    }
    if (count > 1) {
        rf_buffer_print(out, " and %zu more region%s, taken as one", count - 1,
                        rf_plural(count - 1));
    }
}

static void introduce_callers(const rf_view_request *request, rf_buffer *out)
{
    const rf_tree *tree = &request->summary->profile.tree;
    bool is_root = false;

    for (size_t node = 0; node < tree->count; node++) {
        is_root |=
            tree->nodes[node].parent == RF_NONE && request->regions[tree->nodes[node].region];
    }
    rf_buffer_append_text(out, "Callers of ");
    print_chosen(request, out);
    rf_buffer_print(out, ", each with its part of that region's calls and values.%s\n",
                    is_root ? " Its calls at the top of the tree have no caller." : "");
}

static void introduce_callees(const rf_view_request *request, rf_buffer *out)
{
    rf_buffer_append_text(out, "Callees of ");
    print_chosen(request, out);
    rf_buffer_append_text(out, ", each with the calls and values that it has from there.\n");
}

static const char *lacks_paths(const rf_summary *summary)
{
    return summary->profile.tree_kind == RF_TREE_FLAT
               ? "call paths, and this is a flat profile; measure with call paths, or a trace"
               : NULL;
}

static const char *const human_columns[] = {"device", "percent", "inclusive", "exclusive",
                                            "calls",  "name",    NULL};

const rf_view rf_view_callers = {
    .name = "callers",
    .description = "who calls the --region, and how much of it each one causes",
    .build = build_callers,
    .parts = RF_PART_TREE_STATISTICS,
    .has_devices = true,
    .needs_region = true,
    .lacks = lacks_paths,
    .introduce = introduce_callers,
    .default_sort = "inclusive",
    .summed = (const char *const[]){"calls", "inclusive", "exclusive", "percent", "recursive_calls",
                                    "paths", NULL},
    .human_columns = human_columns,
};

/* With recursion, one callee's inclusive value may hold another's, so those are not added. */
const rf_view rf_view_callees = {
    .name = "callees",
    .description = "what the --region calls, and how much of it each one takes",
    .build = build_callees,
    .parts = RF_PART_TREE_STATISTICS,
    .has_devices = true,
    .needs_region = true,
    .lacks = lacks_paths,
    .introduce = introduce_callees,
    .default_sort = "inclusive",
    .summed = (const char *const[]){"calls", "exclusive", "recursive_calls", "paths", NULL},
    .human_columns = human_columns,
};
