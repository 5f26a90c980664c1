#include "analysis/compare/growth.h"

#include "analysis/compare/noise.h"
#include "analysis/compare/student.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* A term must be this unlikely to be chance, and change the value by this share over the sizes. */
#define SIGNIFICANCE 0.005
#define MIN_CHANGE 0.15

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
    double min_scale;
} data;

/* Noise grows with the value, so deviations count relative to it. */
static double weight_of(const data *points, size_t i)
{
    double scale = fmax(fabs(points->values[i]), points->min_scale);

    return 1 / (scale * scale);
}

static double term_at(rf_growth shape, double size)
{
    shape.constant = 0;
    shape.coefficient = 1;
    return rf_scaling_growth_at(&shape, size);
}

static double squared_error(const data *points, const rf_growth *growth)
{
    double sum = 0;

    for (size_t i = 0; i < points->count; i++) {
        double deviation = points->values[i] - rf_scaling_growth_at(growth, points->sizes[i]);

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
    double first = rf_scaling_growth_at(growth, points->smallest_size);
    double last = rf_scaling_growth_at(growth, points->largest_size);
    size_t freedom = points->count - 2;
    double t = sqrt((double)freedom * growth->r_squared / (1 - growth->r_squared));

    return fabs(last - first) > MIN_CHANGE * fmax(first, last) &&
           (rf_student_tail(t, freedom) < SIGNIFICANCE ||
            fmax(first, last) > 2 * fmin(first, last));
}

static rf_growth fit(const double *sizes, const double *values, size_t count, bool may_change)
{
    data points = {sizes, values, count, INFINITY, 0, 0};
    double min_score = INFINITY;
    double min_value = INFINITY;

    for (size_t i = 0; i < count; i++) {
        points.smallest_size = fmin(points.smallest_size, sizes[i]);
        points.largest_size = fmax(points.largest_size, sizes[i]);
        min_value = values[i] != 0 ? fmin(min_value, fabs(values[i])) : min_value;
    }
    points.min_scale = isinf(min_value) ? 1 : min_value;

    rf_growth level = fit_term(&points, (rf_growth){.term = "constant", .r_squared = NAN});
    rf_growth best = level;

    for (size_t i = 0; may_change && i < RF_COUNT_OF(terms) && level.error > 0; i++) {
        rf_growth fitted = fit_term(&points, terms[i].shape);
        double score =
            fitted.error * fitted.error * (terms[i].is_rare ? HANDICAP_OF_RARE_TERMS : 1);

        if (fitted.coefficient > 0 && score < min_score) {
            min_score = score;
            best = fitted;
            best.r_squared = 1 - (fitted.error * fitted.error) / (level.error * level.error);
        }
    }
    return best.coefficient > 0 && explains_enough(&points, &best) ? best : level;
}

rf_growth rf_growth_fit(const double *sizes, const double *values, size_t count)
{
    return fit(sizes, values, count, true);
}

static void add_steps(rf_scaling *scaling, const double *sizes)
{
    const rf_series *series = &scaling->series;
    uint32_t *descending = rf_sort_order_descending(sizes, series->run_count);
    rf_scaling_step *steps = rf_allocate_zeroed(series->run_count, sizeof *steps);
    size_t count = 0;

    for (size_t i = series->run_count; i-- > 0;) {
        const rf_series_run *run = &series->runs[descending[i]];

        count += count == 0 || steps[count - 1].size != run->parameter;
        steps[count - 1].size = run->parameter;
        steps[count - 1].run_count++;
        steps[count - 1].time += !isnan(run->elapsed) ? run->elapsed : run->total;
    }
    for (size_t i = 0; i < count; i++) {
        steps[i].time /= (double)steps[i].run_count;
        steps[i].speedup = steps[0].time / steps[i].time;
        steps[i].efficiency = steps[i].speedup * steps[0].size / steps[i].size;
    }
    scaling->steps = steps;
    scaling->step_count = count;
    free(descending);
}

/* Scratch space for the values of one region. */
typedef struct {
    const rf_scaling *scaling;
    size_t *step_of_run;
    rf_noise_side *steps; /* all zeros between two regions; `squares` is not used */
    double *sizes;        /* these two have room for every run */
    double *values;
} fitter;

static bool is_measured(const rf_noise_side *step)
{
    return step->samples >= RF_MIN_SAMPLES;
}

/* Returns at how many sizes the region was measured well enough. */
static size_t sum_by_step(const fitter *self, rf_series_row row)
{
    size_t measured = 0;

    for (size_t k = 0; k < row.count; k++) {
        const rf_series_value *value = &row.items[k];
        size_t number = self->step_of_run[value->run];
        rf_noise_side *step = &self->steps[number];
        rf_noise_side part = rf_noise_side_of(&value->means.exclusive, &value->samples, 1,
                                              self->scaling->steps[number].run_count);

        measured -= is_measured(step);
        step->mean += part.mean;
        step->samples += part.samples;
        step->variance += part.variance;
        measured += is_measured(step);
    }
    return measured;
}

/* A size with a handful of samples would weigh most, as errors are relative, so it is left out. */
static rf_growth fit_measured(const fitter *self, rf_series_row row)
{
    const rf_series *series = &self->scaling->series;
    size_t first = SIZE_MAX;
    size_t last = 0;
    size_t count = 0;

    for (size_t run = 0, next = 0; run < series->run_count; run++) {
        size_t step = self->step_of_run[run];
        bool has_value = next < row.count && row.items[next].run == run;
        double value = has_value ? row.items[next++].means.exclusive : 0;

        if (series->runs[run].sample_weight == 0 || is_measured(&self->steps[step])) {
            first = RF_MIN(first, step);
            last = RF_MAX(last, step);
            self->sizes[count] = series->runs[run].parameter;
            self->values[count++] = isnan(value) ? 0 : value;
        }
    }
    rf_noise_change change = {self->steps[first], self->steps[last]};

    return fit(self->sizes, self->values, count, rf_noise_sampling_chance(&change) < SIGNIFICANCE);
}

static rf_growth fit_row(const fitter *self, rf_series_row row)
{
    size_t measured = row.count > 0 ? sum_by_step(self, row) : 0;
    rf_growth growth = {
        .term = "unknown",
        .constant = self->steps[self->scaling->step_count - 1].mean,
        .error = NAN,
        .r_squared = NAN,
        .lack = row.count > 0 && isfinite(row.items->samples) ? "too few samples" : "too few sizes",
    };

    if (measured >= RF_MIN_SIZES_OF_A_REGION) {
        growth = fit_measured(self, row);
    }
    for (size_t i = 0; i < row.count; i++) {
        self->steps[self->step_of_run[row.items[i].run]] = (rf_noise_side){0};
    }
    return growth;
}

static rf_growth fit_slowest(const fitter *self, rf_series_row row)
{
    rf_series_value *values = rf_allocate(row.count, sizeof *values);
    bool is_known = true;

    for (size_t i = 0; i < row.count; i++) {
        double weight = self->scaling->series.runs[row.items[i].run].sample_weight;

        is_known &= !isnan(row.items[i].slowest);
        values[i] = row.items[i];
        values[i].means.exclusive = row.items[i].slowest;
        values[i].samples = weight > 0 ? row.items[i].slowest / weight : INFINITY;
    }
    rf_growth growth = fit_row(self, (rf_series_row){values, is_known ? row.count : 0});

    free(values);
    return growth;
}

static void add_growths(rf_scaling *scaling)
{
    const rf_series *series = &scaling->series;
    fitter self = {
        .scaling = scaling,
        .step_of_run = rf_allocate_zeroed(series->run_count, sizeof *self.step_of_run),
        .steps = rf_allocate_zeroed(scaling->step_count, sizeof *self.steps),
        .sizes = rf_allocate(series->run_count, sizeof *self.sizes),
        .values = rf_allocate(series->run_count, sizeof *self.values),
    };

    for (size_t run = 0; run < series->run_count; run++) {
        while (scaling->steps[self.step_of_run[run]].size != series->runs[run].parameter) {
            self.step_of_run[run]++;
        }
    }
    scaling->growths = rf_allocate(series->regions.count, sizeof *scaling->growths);
    scaling->slowest_growths = rf_allocate(series->regions.count, sizeof *scaling->growths);
    for (size_t region = 0; region < series->regions.count; region++) {
        rf_series_row row = rf_series_row_of(&series->region_values, region);

        scaling->growths[region] = fit_row(&self, row);
        scaling->slowest_growths[region] = fit_slowest(&self, row);
    }
    free(self.step_of_run);
    free(self.steps);
    free(self.sizes);
    free(self.values);
}

void rf_growth_study_scaling(rf_scaling *scaling)
{
    const rf_series *series = &scaling->series;
    double *sizes = rf_allocate(series->run_count, sizeof *sizes);

    for (size_t run = 0; run < series->run_count; run++) {
        sizes[run] = series->runs[run].parameter;
    }
    add_steps(scaling, sizes);
    free(sizes);
    if (scaling->target_size == 0) {
        scaling->target_size = DEFAULT_EXTRAPOLATION * scaling->steps[scaling->step_count - 1].size;
    }
    if (scaling->step_count >= RF_MIN_SIZES_FOR_MODELS) {
        add_growths(scaling);
    }
}
