#include "analysis/growth.h"

#include "analysis/student.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* A term must be this unlikely to be chance, and change the value by this share over the sizes. */
#define SIGNIFICANCE 0.005
#define LEAST_CHANGE 0.15

/* Neighbouring terms fit noisy data almost alike, so a rare one must leave this much less error. */
#define HANDICAP_OF_RARE_TERMS 8.0

#define DEFAULT_EXTRAPOLATION 8

static const struct {
    rf_growth shape;
    bool is_rare;
} terms[] = {
    {{"1/p", -1, 0}, false},   {{"1/sqrt p", -0.5, 0}, true}, {{"log p", 0, 1}, false},
    {{"log^2 p", 0, 2}, true}, {{"sqrt p", 0.5, 0}, true},    {{"p", 1, 0}, false},
    {{"p log p", 1, 1}, true}, {{"p^2", 2, 0}, false},        {{"p^3", 3, 0}, true},
};

typedef struct {
    const double *sizes;
    const double *values;
    size_t count;
    double smallest_size;
    double largest_size;
    double least_scale;
} data;

/* Noise grows with the value, so deviations count relative to it. */
static double weight_of(const data *points, size_t i)
{
    double scale = fmax(fabs(points->values[i]), points->least_scale);

    return 1 / (scale * scale);
}

static double term_at(rf_growth shape, double size)
{
    shape.constant = 0;
    shape.coefficient = 1;
    return rf_growth_at(&shape, size);
}

static double squared_error(const data *points, const rf_growth *growth)
{
    double sum = 0;

    for (size_t i = 0; i < points->count; i++) {
        double deviation = points->values[i] - rf_growth_at(growth, points->sizes[i]);

        sum += weight_of(points, i) * deviation * deviation;
    }
    return sum;
}

/* Weighted least squares. */
static rf_growth fit_term(const data *points, rf_growth growth)
{
    double total = 0;
    double mean_term = 0;
    double mean_value = 0;
    double covariance = 0;
    double variance = 0;

    for (size_t i = 0; i < points->count; i++) {
        total += weight_of(points, i);
        mean_term += weight_of(points, i) * term_at(growth, points->sizes[i]);
        mean_value += weight_of(points, i) * points->values[i];
    }
    mean_term /= total;
    mean_value /= total;
    for (size_t i = 0; i < points->count; i++) {
        double offset = term_at(growth, points->sizes[i]) - mean_term;

        covariance += weight_of(points, i) * offset * (points->values[i] - mean_value);
        variance += weight_of(points, i) * offset * offset;
    }
    bool has_term = growth.power != 0 || growth.log_power != 0;

    growth.coefficient = has_term && variance > 0 ? covariance / variance : 0;
    growth.constant = mean_value - growth.coefficient * mean_term;
    if (fabs(growth.constant) < 1e-9 * fabs(mean_value)) {
        growth.constant = 0; /* only rounding */
    }
    growth.error = sqrt(squared_error(points, &growth) / (double)points->count);
    return growth;
}

static bool explains_enough(const data *points, const rf_growth *growth)
{
    double first = rf_growth_at(growth, points->smallest_size);
    double last = rf_growth_at(growth, points->largest_size);
    size_t freedom = points->count - 2;
    double t = sqrt((double)freedom * growth->r_squared / (1 - growth->r_squared));

    return fabs(last - first) > LEAST_CHANGE * fmax(first, last) &&
           (rf_student_tail(t, freedom) < SIGNIFICANCE ||
            fmax(first, last) > 2 * fmin(first, last));
}

rf_growth rf_fit_growth(const double *sizes, const double *values, size_t count)
{
    data points = {sizes, values, count, INFINITY, 0, 0};
    double least_score = INFINITY;
    double least_value = INFINITY;

    for (size_t i = 0; i < count; i++) {
        points.smallest_size = fmin(points.smallest_size, sizes[i]);
        points.largest_size = fmax(points.largest_size, sizes[i]);
        least_value = values[i] != 0 ? fmin(least_value, fabs(values[i])) : least_value;
    }
    points.least_scale = isinf(least_value) ? 1 : least_value;

    rf_growth level = fit_term(&points, (rf_growth){.term = "constant", .r_squared = NAN});
    rf_growth best = level;

    for (size_t i = 0; i < RF_COUNT_OF(terms) && level.error > 0; i++) {
        rf_growth fitted = fit_term(&points, terms[i].shape);
        double score =
            fitted.error * fitted.error * (terms[i].is_rare ? HANDICAP_OF_RARE_TERMS : 1);

        if (fitted.coefficient > 0 && score < least_score) {
            least_score = score;
            best = fitted;
            best.r_squared = 1 - (fitted.error * fitted.error) / (level.error * level.error);
        }
    }
    return best.coefficient > 0 && explains_enough(&points, &best) ? best : level;
}

static void add_steps(rf_scaling *scaling, const double *sizes)
{
    const rf_series *series = &scaling->series;
    uint32_t *falling = rf_sort_order_falling(sizes, series->run_count);
    bool is_time = strcmp(series->metric, RF_TIME) == 0;
    rf_scaling_step *steps = rf_allocate_zeroed(series->run_count, sizeof *steps);
    size_t count = 0;

    for (size_t i = series->run_count; i-- > 0;) {
        const rf_series_run *run = &series->runs[falling[i]];

        count += count == 0 || steps[count - 1].size != run->parameter;
        steps[count - 1].size = run->parameter;
        steps[count - 1].run_count++;
        steps[count - 1].time += is_time && !isnan(run->elapsed) ? run->elapsed : run->total;
    }
    for (size_t i = 0; i < count; i++) {
        steps[i].time /= (double)steps[i].run_count;
        steps[i].speedup = steps[0].time / steps[i].time;
        steps[i].efficiency = steps[i].speedup * steps[0].size / steps[i].size;
    }
    scaling->steps = steps;
    scaling->step_count = count;
    free(falling);
}

void rf_study_scaling(rf_scaling *scaling)
{
    const rf_series *series = &scaling->series;
    double *sizes = rf_allocate(series->run_count, sizeof *sizes);
    double *values = rf_allocate(series->run_count, sizeof *values);

    for (size_t run = 0; run < series->run_count; run++) {
        sizes[run] = series->runs[run].parameter;
    }
    add_steps(scaling, sizes);
    if (scaling->target_size == 0) {
        scaling->target_size = DEFAULT_EXTRAPOLATION * scaling->steps[scaling->step_count - 1].size;
    }
    if (scaling->step_count >= RF_LEAST_SIZES_FOR_MODELS) {
        scaling->growths = rf_allocate(series->regions.count, sizeof *scaling->growths);
    }
    for (size_t region = 0; scaling->growths && region < series->regions.count; region++) {
        for (size_t run = 0; run < series->run_count; run++) {
            double value = series->runs[run].regions[region].exclusive;

            values[run] = isnan(value) ? 0 : value;
        }
        scaling->growths[region] = rf_fit_growth(sizes, values, series->run_count);
    }
    free(sizes);
    free(values);
}
