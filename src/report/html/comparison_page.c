#include "report/html/series_pages.h"

#include "base/memory.h"
#include "report/caveats.h"
#include "report/changed_tree.h"
#include "report/comparison_text.h"
#include "report/html/fold.h"
#include "report/html/panel.h"
#include "report/render.h"

#include <math.h>

enum { MOST_ROWS = 1000, MOST_SLOTS = 50001 };

static void add_value(rf_page *page, double value, const char *unit, const char *label)
{
    rf_buffer text = {0};

    rf_print_quantity(value, unit, &text);
    rf_page_add_fact(page, rf_buffer_text(&text), label);
    rf_buffer_release(&text);
}

static void add_opening(const rf_comparison *comparison, rf_page *page)
{
    const rf_series *series = &comparison->series;
    rf_buffer text = {0};
    rf_span line;

    add_value(page, comparison->total.before.inclusive, series->unit, "before");
    add_value(page, comparison->total.after.inclusive, series->unit, "after");
    add_value(page, (double)series->run_count, "", "runs");
    rf_print_comparison_opening(comparison, &text);
    for (rf_span rest = rf_buffer_span(&text); rf_span_next_line(&rest, &line);) {
        bool is_warning =
            rf_span_starts_with(line, "Regression") || rf_span_starts_with(line, "Incomplete");

        rf_page_note(page, is_warning ? "caveats" : "statements", "%.*s", (int)line.length,
                     line.start);
    }
    if (series->has_estimated_run && comparison->nodes) {
        rf_page_note(page, "caveats", RF_CAVEAT_ESTIMATED);
    }
    if (!comparison->nodes) {
        rf_page_note(page, "tree", RF_CAVEAT_FLAT);
    }
    rf_buffer_release(&text);
}

/* A path matters by its size on either side, and more by its change. */
static double *weigh_nodes(const rf_changed_tree *changed)
{
    const rf_tree *tree = &changed->tree;
    double *weights = rf_allocate(tree->count, sizeof *weights);

    for (size_t node = 0; node < tree->count; node++) {
        double before = changed->before[node];
        double after = changed->after[node];

        weights[node] = fmax(before, after) + 10 * fabs(after - before);
    }
    return weights;
}

static void add_side(rf_page *page, const char *key, const double *values, size_t node_count,
                     const rf_folded_tree *folded)
{
    double *sums = rf_allocate_zeroed(folded->slot_count, sizeof *sums);

    for (size_t node = 0; node < node_count; node++) {
        sums[folded->slots[node]] += values[node];
    }
    rf_page_add_numbers(page, key, sums, folded->slot_count, RF_PAGE_DIGITS);
    free(sums);
}

static void add_tree(const rf_comparison *comparison, rf_page *page)
{
    static const rf_column columns[] = {{"name", RF_COLUMN_TEXT}, {"unit", RF_COLUMN_TEXT}};
    rf_table metrics = rf_table_create("metrics", columns, RF_COUNT_OF(columns));
    rf_page_names names = rf_page_names_create(&comparison->series.regions);
    rf_changed_tree changed = rf_changed_tree_create(comparison);
    double *weights = weigh_nodes(&changed);
    rf_folded_tree folded =
        rf_page_add_folded_tree(page, &names, &changed.tree, weights, MOST_SLOTS);

    add_side(page, "tree_before", changed.before, changed.tree.count, &folded);
    add_side(page, "tree_after", changed.after, changed.tree.count, &folded);
    rf_page_add_table(page, "names", &names.table);
    rf_table_put_text(&metrics, comparison->series.metric);
    rf_table_put_text(&metrics, comparison->series.unit);
    rf_page_take_table(page, &metrics);
    free(folded.slots);
    free(weights);
    rf_changed_tree_release(&changed);
    rf_page_names_release(&names);
}

bool rf_write_comparison_page(const rf_comparison *comparison, const char *title, const char *path,
                              rf_error *error)
{
    char *own_title = rf_comparison_title(comparison);
    rf_page page = rf_page_create(title ? title : own_title);
    rf_table table = rf_comparison_table(comparison, false, (rf_top){MOST_ROWS, 0}, true);
    rf_panel panel = {
        .heading = "Regions",
        .description = "Exclusive values, as means over the locations; the largest change first.",
        .table = &table,
    };

    add_opening(comparison, &page);
    add_tree(comparison, &page);
    rf_page_add_panel(&page, &panel);
    bool ok = rf_page_write(&page, path, error);

    rf_table_release(&table);
    rf_page_release(&page);
    free(own_title);
    return ok;
}
