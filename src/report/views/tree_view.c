#include "report/views/tree_view.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/views/call_paths.h"
#include "report/views/distribution_columns.h"

#include <math.h>

/* Deeper nodes are not indented further. */
enum { DEEPEST_INDENT = 40 };
enum { NAME, PATH, NODE, DEPTH };

static void put_node(const rf_view_request *request, uint32_t node, uint32_t depth, rf_table *table)
{
    const rf_profile *profile = &request->summary->profile;
    rf_buffer text = {0};

    if (request->is_human_readable) {
        rf_buffer_print(&text, "%*s", 2 * (int)RF_MIN(depth, DEEPEST_INDENT), "");
    }
    rf_distribution_columns_print_region(request, profile->tree.nodes[node].region, &text);
    rf_table_put_text(table, rf_buffer_text(&text));
    rf_call_paths_put(table, request->is_human_readable ? RF_NONE : node);
    rf_table_put_id(table, node);
    rf_table_put_integer(table, depth);
    rf_table_put_text(table, rf_tree_kind_name(profile->tree_kind));
    rf_buffer_release(&text);
}

static rf_table build_tree(const rf_view_request *request)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},     {"path", RF_COLUMN_TEXT},      {"node", RF_COLUMN_INTEGER},
        {"depth", RF_COLUMN_INTEGER}, {"tree_kind", RF_COLUMN_TEXT},
    };
    const rf_tree *tree = &request->summary->profile.tree;
    rf_view_totals totals = rf_view_totals_of(request);
    rf_table table = rf_table_create("tree", columns, RF_COUNT_OF(columns));
    uint32_t *depths = rf_tree_depths(tree);
    double *launched =
        rf_rank_tables_sum_inclusive(&request->summary->profile.by_rank, RF_TABLE_LAUNCHES, tree);

    rf_distribution_columns_add(request, &table);
    rf_table_add_column(&table, (rf_column){"launched", RF_COLUMN_REAL, "s"});
    for (uint32_t node = 0; node < tree->count; node++) {
        put_node(request, node, depths[node], &table);
        rf_distribution_columns_put(request, true, node, totals, &table);
        rf_table_put_real(&table, launched[node] > 0 && rf_view_wants(request, RF_DEVICE_CPU)
                                      ? launched[node]
                                      : NAN);
    }
    free(launched);
    free(depths);
    return table;
}

/* By node: the heaviest by inclusive value, and all above them. Absent nodes are -1. */
static int *choose_nodes(const rf_view_request *request)
{
    const rf_summary *summary = request->summary;
    const rf_tree *tree = &summary->profile.tree;
    rf_view_totals totals = rf_view_totals_of(request);
    double *weights = rf_allocate(tree->count, sizeof *weights);
    int *choices = rf_allocate_zeroed(tree->count, sizeof *choices);

    for (uint32_t node = 0; node < tree->count; node++) {
        rf_row_stats stats = rf_row_stats_of(summary, true, node, request->metric,
                                             rf_view_device_of(request, true, node));

        /* A path without a reading of a maximum or a ratio comes after those that have one. */
        weights[node] = stats.is_present ? fmax(stats.inclusive, -INFINITY) : NAN;
        choices[node] = stats.is_present ? 0 : -1;
    }
    uint32_t *order = rf_sort_order_descending(weights, tree->count);

    for (size_t i = 0; i < tree->count && !isnan(weights[order[i]]); i++) {
        double total = totals.by_device[rf_view_device_of(request, true, order[i])];

        if (rf_reshape_top_keeps(request->top, i, rf_units_percent(weights[order[i]], total))) {
            for (uint32_t node = order[i]; node != RF_NONE && choices[node] != 1;
                 node = tree->nodes[node].parent) {
                choices[node] = 1;
            }
        }
    }
    free(order);
    free(weights);
    return choices;
}

/* The sorted table's rows in pre-order, so that the sorting applies among siblings. */
static uint32_t *order_rows(const rf_tree *tree, const rf_table *sorted)
{
    uint32_t *rows = rf_allocate_ids(tree->count);
    uint32_t *ids = rf_allocate_ids(tree->count);
    rf_tree by_row = {0};

    for (uint32_t row = 0; row < tree->count; row++) {
        rows[rf_table_row(sorted, row)[NODE].integer] = row;
    }
    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        ids[node] = rf_tree_child(&by_row, parent == RF_NONE ? RF_NONE : ids[parent], rows[node]);
    }
    free(rf_tree_sort(&by_row));
    for (size_t i = 0; i < tree->count; i++) {
        rows[i] = by_row.nodes[i].region;
    }
    rf_tree_release(&by_row);
    free(ids);
    return rows;
}

static bool arrange_tree(const rf_view_request *request, rf_table *table, rf_error *error)
{
    const rf_tree *tree = &request->summary->profile.tree;

    if (!rf_reshape_sort(table, request->sort ? request->sort : "inclusive", error)) {
        return false;
    }
    uint32_t *rows = order_rows(tree, table);
    int *choices = choose_nodes(request);
    rf_cell *sorted = rf_duplicate(table->cells, table->cell_count, sizeof *sorted);
    bool *keep = rf_allocate(tree->count, sizeof *keep);
    size_t count = 0;

    for (size_t i = 0; i < tree->count; i++) {
        const rf_cell *cells = sorted + rows[i] * table->column_count;

        if (choices[cells[NODE].integer] >= 0) {
            keep[count] = choices[cells[NODE].integer] == 1;
            memcpy(rf_table_row(table, count++), cells, table->column_count * sizeof *cells);
        }
    }
    table->cell_count = count * table->column_count;
    rf_view_fold(request, table, keep,
                 (const char *const[]){"calls", "exclusive", "gpu_exclusive", NULL});
    free(rows);
    free(choices);
    free(sorted);
    free(keep);
    return true;
}

const rf_view rf_view_tree = {
    .name = "tree",
    .description = "each call path, and how its inclusive value spreads over the ranks",
    .build = build_tree,
    .path_columns = (const char *const[]){"path", NULL},
    .parts = RF_PART_TREE_STATISTICS,
    .has_devices = true,
    .arrange = arrange_tree,
    .human_columns =
        (const char *const[]){"device", "percent", "inclusive", "exclusive", "launched", "calls",
                              "rank_mean", "rank_max", "imbalance", "top_rank", "thread_imbalance",
                              "name", NULL},
};
