#include "report/html/series_pages.h"

#include "base/memory.h"
#include "report/changed_tree.h"
#include "report/html/fold.h"
#include "report/html/panel.h"
#include "report/render.h"
#include "report/text/caveats.h"
#include "report/text/comparison_text.h"

#include <math.h>

enum { MAX_ROWS = 1000, MAX_SLOTS = 50001 };

static void add_value(rf_page *page, double value, const char *unit, const char *label)
{
    rf_buffer text = {0};

    rf_render_quantity(value, unit, &text);
    rf_page_add_fact(page, rf_buffer_text(&text), label);
    rf_buffer_release(&text);
}

static void add_opening(const rf_comparison *comparison, rf_page *page)
{
    const rf_series *series = &comparison->series;
    rf_buffer text = {0};
    rf_span line;

    if (series->aggregation == RF_AGGREGATION_SUM) {
        add_value(page, comparison->total.before.inclusive, series->unit, "before");
        add_value(page, comparison->total.after.inclusive, series->unit, "after");
    }
    add_value(page, (double)series->run_count, "", "runs");
    rf_comparison_text_print_opening(comparison, &text);
    for (rf_span rest = rf_buffer_span(&text); rf_span_next_line(&rest, &line);) {
        bool is_warning = rf_span_starts_with(line, "Unmatched") ||
                          rf_span_starts_with(line, "Regression") ||
                          rf_span_starts_with(line, "Incomplete");

        rf_page_note(page, is_warning ? "caveats" : "statements", "%.*s", (int)line.length,
                     line.start);
    }
    if (series->has_estimated_run && comparison->nodes) {
        rf_page_note(page, "caveats", RF_CAVEAT_ESTIMATED);
    }
    if (rf_series_has_threads(series)) {
        rf_page_note(page, "tree",
                     "A box adds up the exclusive values below it, each of its own busiest thread, "
                     "so it may hold more than any one thread took.");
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
    rf_page_names names = rf_names_create(&comparison->series.regions);
    rf_changed_tree changed = rf_changed_tree_create(comparison);
    double *weights = weigh_nodes(&changed);
    rf_folded_tree folded = rf_fold_add_tree(page, &names, &changed.tree, weights, MAX_SLOTS);

    add_side(page, "tree_before", changed.before, changed.tree.count, &folded);
    add_side(page, "tree_after", changed.after, changed.tree.count, &folded);
    rf_page_add_table(page, "names", &names.table);
    rf_table_put_text(&metrics, comparison->series.metric);
    rf_table_put_text(&metrics, comparison->series.unit);
    rf_page_take_table(page, &metrics);
    free(folded.slots);
    free(weights);
    rf_changed_tree_release(&changed);
    rf_names_release(&names);
}

/* Of all regions, also of those that the page's table has no room for. */
static void add_verdict_counts(const rf_comparison *comparison, rf_page *page)
{
    static const rf_column columns[] = {{"verdict", RF_COLUMN_TEXT}, {"count", RF_COLUMN_INTEGER}};
    const rf_verdict verdicts[] = {comparison->is_neutral ? RF_HIGHER : RF_SLOWER,
                                   comparison->is_neutral ? RF_LOWER : RF_FASTER, RF_NEW,
                                   RF_VANISHED, RF_UNCHANGED};
    rf_table table = rf_table_create("verdicts", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < RF_COUNT_OF(verdicts); i++) {
        size_t count = 0;

        for (size_t region = 0; region < comparison->series.regions.count; region++) {
            count += comparison->regions[region].verdict == verdicts[i];
        }
        rf_table_put_text(&table, rf_comparison_verdict_name(verdicts[i]));
        rf_table_put_size(&table, count);
    }
    rf_page_take_table(page, &table);
}

bool rf_series_pages_write_comparison(const rf_comparison *comparison, rf_picture_style style,
                                      const char *path, rf_error *error)
{
    char *own_title = rf_changed_tree_title(comparison);
    rf_page page = rf_page_create(style.title ? style.title : own_title);
    rf_table table = rf_comparison_text_table(comparison, false, (rf_top){MAX_ROWS, 0}, true);
    char *description =
        rf_text_format("Exclusive values, each the %s over the ranks; the largest change first.",
                       rf_series_noun(&comparison->series));
    rf_panel panel = {.heading = "Regions", .description = description, .table = &table};

    page.includes_private = style.includes_private;
    add_opening(comparison, &page);
    if (comparison->series.aggregation == RF_AGGREGATION_SUM) {
        add_tree(comparison, &page);
    }
    add_verdict_counts(comparison, &page);
    rf_panel_add(&page, &panel);
    bool ok = rf_page_write(&page, path, error);

    rf_table_release(&table);
    rf_page_release(&page);
    free(own_title);
    free(description);
    return ok;
}
