#include "report/html/series_pages.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/html/panel.h"
#include "report/text/caveats.h"
#include "report/text/scaling_text.h"

#include <math.h>

enum { MAX_ROWS = 1000, REGIONS_DRAWN = 6 };

/* A column of the sizes, named so that no parameter's name can be that of another column. */
static char *name_size_column(const rf_scaling *scaling)
{
    return strcmp(scaling->parameter, "ranks") == 0
               ? rf_text_copy("ranks")
               : rf_text_format("size (%s)", scaling->parameter);
}

static void add_facts(const rf_scaling *scaling, rf_page *page)
{
    const rf_scaling_step *last = &scaling->steps[scaling->step_count - 1];
    char *sizes = rf_text_format("%s to %s", rf_units_label_count(scaling->steps[0].size).text,
                                 rf_units_label_count(last->size).text);
    rf_buffer selection = {0};

    rf_page_add_fact(page, rf_units_label_count((double)scaling->series.run_count).text, "runs");
    rf_page_add_fact(page, sizes, scaling->parameter);
    free(sizes);
    rf_caveats_print_series_selection(&scaling->series, &selection);
    if (selection.length > 0) {
        rf_page_note(page, "caveats", "%.*s", (int)selection.length - 1, selection.data);
    }
    rf_buffer_release(&selection);
    if (scaling->series.has_partial_run) {
        rf_page_note(page, "caveats", RF_CAVEAT_SALVAGED);
    }
    if (!scaling->growths) {
        rf_page_note(page, "caveats", RF_CAVEAT_FEW_SIZES, scaling->step_count,
                     RF_MIN_SIZES_FOR_MODELS);
        return;
    }
    rf_buffer slowest = {0};

    rf_scaling_text_slowest(scaling, &slowest);
    if (slowest.length > 0) {
        rf_page_note(page, "caveats", "Extrapolated to p = %g. %s", scaling->target_size,
                     rf_buffer_text(&slowest));
    }
    rf_buffer_release(&slowest);
}

static void add_speedup(const rf_scaling *scaling, const char *size, rf_page *page)
{
    const rf_column columns[] = {
        {size, RF_COLUMN_REAL},
        {"runs", RF_COLUMN_INTEGER},
        {"time", RF_COLUMN_REAL, scaling->series.unit},
        {"speedup", RF_COLUMN_REAL, "x"},
        {"ideal", RF_COLUMN_REAL, "x"},
        {"efficiency", RF_COLUMN_REAL, "%"},
    };
    rf_table table = rf_table_create("sizes", columns, RF_COUNT_OF(columns));
    rf_panel panel = {
        .heading = "Speed-up",
        .description = "Against the smallest size. The ideal and the efficiency are those of a "
                       "problem that stays the same; where it grows with the size, the ideal is 1.",
        .table = &table,
        .x = size,
        .y = "speedup",
        .reference = "ideal",
        .axes = RF_AXES_LOGARITHMIC,
    };

    for (size_t i = 0; i < scaling->step_count; i++) {
        const rf_scaling_step *step = &scaling->steps[i];

        rf_table_put_real(&table, step->size);
        rf_table_put_size(&table, step->run_count);
        rf_table_put_real(&table, step->time);
        rf_table_put_real(&table, step->speedup);
        rf_table_put_real(&table, step->size / scaling->steps[0].size);
        rf_table_put_real(&table, 100 * step->efficiency);
    }
    rf_panel_add(page, &panel);
    rf_table_release(&table);
}

/* The mean over the runs of that size, with 0 for one that lacks the region. */
static double measured_at(const rf_scaling *scaling, size_t region, size_t step)
{
    const rf_series *series = &scaling->series;
    rf_series_row row = rf_series_row_of(&series->region_values, region);
    double sum = 0;

    for (size_t i = 0; i < row.count; i++) {
        if (series->runs[row.items[i].run].parameter == scaling->steps[step].size) {
            sum += isnan(row.items[i].means.exclusive) ? 0 : row.items[i].means.exclusive;
        }
    }
    return sum / (double)scaling->steps[step].run_count;
}

static double modelled_at(const rf_scaling *scaling, size_t region, double size)
{
    return scaling->growths && !scaling->growths[region].lack
               ? fmax(0, rf_scaling_growth_at(&scaling->growths[region], size))
               : NAN;
}

/* By the larger of a region's values at the largest size and at the target. */
static uint32_t *order_regions(const rf_scaling *scaling)
{
    const rf_regions *regions = &scaling->series.regions;
    double *weights = rf_allocate(regions->count, sizeof *weights);

    for (size_t region = 0; region < regions->count; region++) {
        weights[region] = regions->items[region].additive
                              ? fmax(measured_at(scaling, region, scaling->step_count - 1),
                                     modelled_at(scaling, region, scaling->target_size))
                              : NAN;
    }
    uint32_t *order = rf_sort_order_descending(weights, regions->count);

    free(weights);
    return order;
}

static void put_curve(const rf_scaling *scaling, size_t region, rf_table *table)
{
    const rf_region *defined = &scaling->series.regions.items[region];
    char *name = *defined->module ? rf_text_format("%s [%s]", defined->name, defined->module)
                                  : rf_text_copy(defined->name);
    bool goes_on =
        scaling->growths && scaling->target_size > scaling->steps[scaling->step_count - 1].size;

    for (size_t i = 0; i < scaling->step_count + goes_on; i++) {
        double size = i < scaling->step_count ? scaling->steps[i].size : scaling->target_size;

        rf_table_put_text(table, name);
        rf_table_put_real(table, size);
        rf_table_put_real(table, i < scaling->step_count ? measured_at(scaling, region, i) : NAN);
        rf_table_put_real(table, modelled_at(scaling, region, size));
    }
    free(name);
}

static void add_growth(const rf_scaling *scaling, const char *size, rf_page *page)
{
    const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {size, RF_COLUMN_REAL},
        {"exclusive", RF_COLUMN_REAL, scaling->series.unit},
        {"model", RF_COLUMN_REAL, scaling->series.unit},
    };
    rf_table table = rf_table_create("growth", columns, RF_COUNT_OF(columns));
    uint32_t *order = order_regions(scaling);
    char *description =
        rf_text_format("The heaviest regions' exclusive values, each the %s over the ranks.",
                       rf_series_noun(&scaling->series));
    rf_panel panel = {
        .heading = "Growth",
        .description = description,
        .table = &table,
        .x = size,
        .y = "exclusive",
        .reference = scaling->growths ? "model" : NULL,
        .series = "name",
        .axes = RF_AXES_LOGARITHMIC,
    };

    for (size_t i = 0; i < RF_MIN(scaling->series.regions.count, REGIONS_DRAWN); i++) {
        put_curve(scaling, order[i], &table);
    }
    rf_panel_add(page, &panel);
    rf_table_release(&table);
    free(order);
    free(description);
}

static void add_models(const rf_scaling *scaling, rf_page *page)
{
    rf_table table = rf_scaling_text_models_table(scaling, (rf_top){MAX_ROWS, 0}, true);
    char *description =
        rf_text_format("What will dominate at p = %s, extrapolated from p = %s.",
                       rf_units_label_count(scaling->target_size).text,
                       rf_units_label_count(scaling->steps[scaling->step_count - 1].size).text);

    rf_panel_add(page, &(rf_panel){"Models", description, &table});
    rf_table_release(&table);
    free(description);
}

bool rf_series_pages_write_scaling(const rf_scaling *scaling, rf_picture_style style,
                                   const char *path, rf_error *error)
{
    char *own_title = rf_text_format("Scaling over %s", scaling->parameter);
    char *size = name_size_column(scaling);
    rf_page page = rf_page_create(style.title ? style.title : own_title);

    page.includes_private = style.includes_private;
    add_facts(scaling, &page);
    if (scaling->series.aggregation == RF_AGGREGATION_SUM) {
        add_speedup(scaling, size, &page);
    }
    add_growth(scaling, size, &page);
    if (scaling->growths) {
        add_models(scaling, &page);
    }
    bool ok = rf_page_write(&page, path, error);

    rf_page_release(&page);
    free(own_title);
    free(size);
    return ok;
}
