#include "report/text/scaling_text.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/render.h"
#include "report/text/caveats.h"

#include <math.h>

enum { ROWS_SHOWN = 10, SLOWEST_SHOWN = 3, LINE_WIDTH = 132, NAME_WIDTH = 60 };

/* Limits on a model's relative error. */
#define GOOD_FIT 0.05
#define FAIR_FIT 0.15

/* A region's slowest rank is named if it has this multiple of the mean, and share of the total. */
#define MIN_SLOWEST_RATIO 2
#define MIN_SLOWEST_SHARE 0.1

rf_table rf_scaling_text_steps_table(const rf_scaling *scaling)
{
    const rf_column columns[] = {
        {"size", RF_COLUMN_REAL},
        {"runs", RF_COLUMN_INTEGER},
        {"time", RF_COLUMN_REAL, scaling->series.unit},
        {"speedup", RF_COLUMN_REAL, "x"},
        {"efficiency", RF_COLUMN_REAL, "%"},
    };
    rf_table table = rf_table_create("sizes", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < scaling->step_count; i++) {
        const rf_scaling_step *step = &scaling->steps[i];

        rf_table_put_real(&table, step->size);
        rf_table_put_size(&table, step->run_count);
        rf_table_put_real(&table, step->time);
        rf_table_put_real(&table, step->speedup);
        rf_table_put_real(&table, 100 * step->efficiency);
    }
    return table;
}

/* Each additive region's modelled value at `size`, NaN for the others, and then the total. */
static double *predict(const rf_scaling *scaling, double size)
{
    const rf_regions *regions = &scaling->series.regions;
    double *values = rf_allocate_zeroed(regions->count + 1, sizeof *values);

    for (size_t region = 0; region < regions->count; region++) {
        values[region] = NAN;
        if (regions->items[region].additive) {
            values[region] = fmax(rf_scaling_growth_at(&scaling->growths[region], size), 0);
            values[regions->count] +=
                rf_series_is_in_total(&scaling->series, region) ? values[region] : 0;
        }
    }
    return values;
}

/* The caller frees it. */
static char *formula_of(const rf_growth *growth)
{
    return growth->coefficient == 0
               ? rf_text_format("%.3g", growth->constant)
               : rf_text_format("%.3g * %s %c %.3g", growth->coefficient, growth->term,
                                growth->constant < 0 ? '-' : '+', fabs(growth->constant));
}

static double predict_slowest(const rf_scaling *scaling, uint32_t region)
{
    const rf_growth *growth = &scaling->slowest_growths[region];

    return growth->lack ? NAN : fmax(rf_scaling_growth_at(growth, scaling->target_size), 0);
}

static void put_model(const rf_growth *growth, rf_table *table)
{
    if (growth->lack) {
        rf_table_put_text(table, growth->term);
        rf_table_put_text(table, "");
        for (int i = 0; i < 4; i++) {
            rf_table_put_real(table, NAN);
        }
        rf_table_put_text(table, growth->lack);
        return;
    }
    char *formula = formula_of(growth);

    rf_table_put_text(table, growth->term);
    rf_table_put_text(table, formula);
    rf_table_put_real(table, growth->constant);
    rf_table_put_real(table, growth->coefficient);
    rf_table_put_real(table, 100 * growth->error);
    rf_table_put_real(table, growth->r_squared);
    rf_table_put_text(table, growth->error <= GOOD_FIT   ? "good"
                             : growth->error <= FAIR_FIT ? "fair"
                                                         : "poor");
    free(formula);
}

rf_table rf_scaling_text_models_table(const rf_scaling *scaling, rf_top top, bool is_human_readable)
{
    const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"term", RF_COLUMN_TEXT},
        {"model", RF_COLUMN_TEXT},
        {"constant", RF_COLUMN_REAL},
        {"coefficient", RF_COLUMN_REAL},
        {"error", RF_COLUMN_REAL, "%"},
        {"r_squared", RF_COLUMN_REAL},
        {"fit", RF_COLUMN_TEXT},
        {"share_now", RF_COLUMN_REAL, "%"},
        {"predicted", RF_COLUMN_REAL, scaling->series.unit},
        {"share_then", RF_COLUMN_REAL, "%"},
        {"slowest_predicted", RF_COLUMN_REAL, scaling->series.unit},
    };
    size_t count = scaling->series.regions.count;
    rf_table table = rf_table_create("models", columns, RF_COUNT_OF(columns));
    double *now = predict(scaling, scaling->steps[scaling->step_count - 1].size);
    double *then = predict(scaling, scaling->target_size);
    uint32_t *order = rf_sort_order_descending(then, count);
    bool *keep = rf_allocate(count, sizeof *keep);
    bool has_total = true;

    for (size_t i = 0; i < count && !isnan(then[order[i]]); i++) {
        uint32_t region = order[i];
        bool has_share = rf_series_is_in_total(&scaling->series, region);
        bool has_model = !scaling->growths[region].lack;

        has_total &= has_share;
        rf_table_put_text(&table, scaling->series.regions.items[region].name);
        put_model(&scaling->growths[region], &table);
        rf_table_put_real(&table, has_share ? rf_units_percent(now[region], now[count]) : NAN);
        rf_table_put_real(&table, has_model ? then[region] : NAN);
        rf_table_put_real(
            &table, has_share && has_model ? rf_units_percent(then[region], then[count]) : NAN);
        rf_table_put_real(&table, predict_slowest(scaling, region));
        keep[i] = rf_reshape_top_keeps(top, i, rf_units_percent(then[region], then[count]));
    }
    const char *const summed[] = {"share_now", "share_then", has_total ? "predicted" : NULL, NULL};

    rf_reshape_fold(&table, keep,
                    scaling->series.aggregation == RF_AGGREGATION_SUM ? summed : summed + 2);
    if (is_human_readable) {
        rf_reshape_keep_columns(&table,
                                (const char *const[]){"share_now", "share_then", "predicted",
                                                      "model", "error", "fit", "name", NULL});
    }
    free(keep);
    free(order);
    free(then);
    free(now);
    return table;
}

/* Waiting follows from the work of others, and a poor fit is no ground for a statement. */
static bool is_hidden_by_mean(const rf_scaling *scaling, uint32_t region, const double *means)
{
    const rf_series *series = &scaling->series;
    const rf_series_value *first = rf_series_row_of(&series->region_values, region).items;
    double slowest = predict_slowest(scaling, region);

    return first && rf_series_is_in_total(series, region) &&
           slowest > MIN_SLOWEST_RATIO * means[region] &&
           slowest > MIN_SLOWEST_SHARE * means[series->regions.count] && !first->is_mpi &&
           !first->is_waiting && scaling->slowest_growths[region].error <= FAIR_FIT;
}

void rf_scaling_text_slowest(const rf_scaling *scaling, rf_buffer *out)
{
    const rf_regions *regions = &scaling->series.regions;
    double *means = predict(scaling, scaling->target_size);
    double *values = rf_allocate(regions->count, sizeof *values);

    for (uint32_t region = 0; region < regions->count; region++) {
        values[region] =
            is_hidden_by_mean(scaling, region, means) ? predict_slowest(scaling, region) : 0;
    }
    uint32_t *order = rf_sort_order_highest(values, regions->count, SLOWEST_SHOWN);

    for (size_t i = 0; i < RF_MIN(regions->count, SLOWEST_SHOWN) && values[order[i]] > 0; i++) {
        char *formula = formula_of(&scaling->slowest_growths[order[i]]);

        rf_buffer_append_text(out, i == 0 ? "The mean hides a slowest rank that will have " : "; ");
        rf_render_quantity(values[order[i]], scaling->series.unit, out);
        rf_buffer_append_text(out, " in ");
        rf_render_name(regions->items[order[i]].name, NAME_WIDTH, out);
        rf_buffer_print(out, " (%s)", formula);
        free(formula);
    }
    rf_buffer_append_text(out, out->length > 0 ? "." : "");
    free(order);
    free(values);
    free(means);
}

static void print_table(rf_table table, FILE *out)
{
    rf_render(&table, RF_STYLE_TEXT, LINE_WIDTH, out);
    rf_table_release(&table);
}

void rf_scaling_text_print(const rf_scaling *scaling, rf_top top, FILE *out)
{
    rf_buffer parameter = {0};
    rf_buffer selection = {0};
    rf_buffer slowest = {0};

    rf_render_name(scaling->parameter, NAME_WIDTH, &parameter);
    fprintf(out, "Scaling of %zu runs over %s:\n", scaling->series.run_count,
            rf_buffer_text(&parameter));
    rf_buffer_release(&parameter);
    rf_caveats_print_series_selection(&scaling->series, &selection);
    fputs(rf_buffer_text(&selection), out);
    rf_buffer_release(&selection);
    if (scaling->series.has_partial_run) {
        fputs(RF_CAVEAT_SALVAGED "\n", out);
    }
    print_table(rf_scaling_text_steps_table(scaling), out);
    if (!scaling->growths) {
        fprintf(out, "\n" RF_CAVEAT_FEW_SIZES "\n", scaling->step_count, RF_MIN_SIZES_FOR_MODELS);
        return;
    }
    top.count = top.count == 0 && top.percent == 0 ? ROWS_SHOWN : top.count;
    fprintf(out,
            "\nWhat will dominate at p = %g, extrapolated from p = %g (exclusive, %s over "
            "ranks):\n",
            scaling->target_size, scaling->steps[scaling->step_count - 1].size,
            rf_series_noun(&scaling->series));
    print_table(rf_scaling_text_models_table(scaling, top, true), out);
    rf_scaling_text_slowest(scaling, &slowest);
    if (slowest.length > 0) {
        fprintf(out, "%s\n", rf_buffer_text(&slowest));
    }
    rf_buffer_release(&slowest);
}
