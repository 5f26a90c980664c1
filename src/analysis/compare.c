#include "analysis/compare.h"

#include "analysis/student.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

#define SIGNIFICANCE 0.05

/* A few runs say little about one row's noise, so the other rows lend it this much freedom. */
enum { MOST_BORROWED_FREEDOM = 6 };

/* One row of any table, with the value by which it is judged. */
typedef struct {
    rf_difference *change;
    double before;
    double after;
    double squares; /* of the runs' deviations from their side's mean, relative to that mean */
    bool was_there;
    bool is_there;
} candidate;

typedef struct {
    rf_comparison *comparison;
    double least_difference;
    rf_means *values;      /* of one row, by run */
    candidate *candidates; /* the rows that are large enough to matter */
    size_t count;
} judge;

static double judged_value(rf_means means, bool by_inclusive)
{
    double value = by_inclusive ? means.inclusive : means.exclusive;

    return isnan(value) ? 0 : value;
}

/* Returns whether any of the runs has the row. */
static bool average(const rf_means *values, size_t count, bool by_inclusive, rf_means *mean,
                    double *squares)
{
    bool is_there = false;

    *mean = (rf_means){0};
    for (size_t run = 0; run < count; run++) {
        is_there |= !isnan(values[run].exclusive);
        mean->inclusive += judged_value(values[run], true) / (double)count;
        mean->exclusive += judged_value(values[run], false) / (double)count;
    }
    double centre = judged_value(*mean, by_inclusive);

    for (size_t run = 0; centre != 0 && run < count; run++) {
        double deviation = judged_value(values[run], by_inclusive) / centre - 1;

        *squares += deviation * deviation;
    }
    return is_there;
}

static void add_row(judge *self, rf_difference *change, bool by_inclusive, bool is_additive)
{
    size_t before_count = self->comparison->before_count;
    size_t after_count = self->comparison->series.run_count - before_count;
    candidate row = {.change = change};

    *change = (rf_difference){.p_value = NAN};
    row.was_there =
        average(self->values, before_count, by_inclusive, &change->before, &row.squares);
    row.is_there = average(self->values + before_count, after_count, by_inclusive, &change->after,
                           &row.squares);
    row.before = judged_value(change->before, by_inclusive);
    row.after = judged_value(change->after, by_inclusive);
    if (row.was_there != row.is_there) {
        change->verdict = row.is_there ? RF_NEW : RF_VANISHED;
    }
    if (is_additive && fmax(row.before, row.after) >= self->least_difference) {
        self->candidates[self->count++] = row;
    }
}

static void add_rows(judge *self)
{
    rf_comparison *comparison = self->comparison;
    const rf_series *series = &comparison->series;

    for (size_t run = 0; run < series->run_count; run++) {
        self->values[run] = (rf_means){series->runs[run].total, series->runs[run].total};
    }
    add_row(self, &comparison->total, true, true);
    for (size_t region = 0; region < series->regions.count; region++) {
        for (size_t run = 0; run < series->run_count; run++) {
            self->values[run] = series->runs[run].regions[region];
        }
        add_row(self, &comparison->regions[region], false, series->regions.items[region].additive);
    }
    for (size_t node = 0; comparison->nodes && node < series->tree.count; node++) {
        for (size_t run = 0; run < series->run_count; run++) {
            self->values[run] = series->runs[run].nodes[node];
        }
        add_row(self, &comparison->nodes[node], true,
                series->regions.items[series->tree.nodes[node].region].additive);
    }
}

/* The median, as a few wild rows should not blind the test to the rest. */
static double typical_squares(const judge *self)
{
    double *squares = rf_allocate(self->count, sizeof *squares);

    for (size_t i = 0; i < self->count; i++) {
        squares[i] = self->candidates[i].squares;
    }
    rf_select(squares, self->count, self->count / 2);
    double median = squares[self->count / 2];

    free(squares);
    return median;
}

/* A t-test on relative changes, with Holm's adjustment for testing many rows. */
static void test_significance(const judge *self)
{
    size_t run_count = self->comparison->series.run_count;
    size_t before_count = self->comparison->before_count;
    size_t own = run_count - 2;
    size_t borrowed = RF_MIN(MOST_BORROWED_FREEDOM, own * (self->count / 4));
    double typical_variance = typical_squares(self) / (double)own;
    double weight = 1 / (double)before_count + 1 / (double)(run_count - before_count);
    double *strengths = rf_allocate(self->count, sizeof *strengths);
    double adjusted = 0;

    for (size_t i = 0; i < self->count; i++) {
        const candidate *row = &self->candidates[i];
        double variance =
            (row->squares + (double)borrowed * typical_variance) / (double)(own + borrowed);
        double change = 2 * fabs(row->after - row->before) / (fabs(row->after) + fabs(row->before));

        strengths[i] = change > 0 ? change / sqrt(variance * weight) : 0;
    }
    uint32_t *order = rf_sort_order_falling(strengths, self->count);

    for (size_t i = 0; i < self->count; i++) {
        double chance = rf_student_tail(strengths[order[i]], own + borrowed);

        adjusted = fmax(adjusted, fmin(chance * (double)(self->count - i), 1));
        self->candidates[order[i]].change->p_value = adjusted;
    }
    free(order);
    free(strengths);
}

static void give_verdict(const judge *self, const candidate *row)
{
    rf_comparison *comparison = self->comparison;
    rf_difference *change = row->change;
    double difference = row->after - row->before;
    bool is_real = fabs(difference) >= self->least_difference &&
                   fabs(difference) > comparison->threshold * fabs(row->before) &&
                   (!comparison->is_tested || change->p_value < SIGNIFICANCE);

    if (is_real && change->verdict == RF_NEW) {
        /* A renamed or moved region is new too, but the run takes no longer for it. */
        change->is_regression =
            comparison->total.after.inclusive - comparison->total.before.inclusive >
            fmax(difference / 2, comparison->threshold * comparison->total.before.inclusive / 2);
    } else if (is_real && change->verdict == RF_UNCHANGED) {
        change->verdict = difference > 0 ? RF_SLOWER : RF_FASTER;
        change->is_regression = difference > 0;
    }
    comparison->regression_count += change->is_regression;
}

void rf_compare(rf_comparison *comparison, double least_share)
{
    const rf_series *series = &comparison->series;
    judge self = {
        .comparison = comparison,
        .values = rf_allocate_zeroed(series->run_count, sizeof *self.values),
        .candidates =
            rf_allocate(1 + series->regions.count + series->tree.count, sizeof *self.candidates),
    };

    for (size_t run = 0; run < comparison->before_count; run++) {
        self.least_difference +=
            least_share * series->runs[run].total / (double)comparison->before_count;
    }
    comparison->regions = rf_allocate(series->regions.count, sizeof(rf_difference));
    comparison->nodes =
        series->has_flat_run ? NULL : rf_allocate(series->tree.count, sizeof(rf_difference));
    comparison->is_tested = series->run_count > 2;
    add_rows(&self);
    if (comparison->is_tested && self.count > 0) {
        test_significance(&self);
    }
    for (size_t i = 0; i < self.count; i++) {
        give_verdict(&self, &self.candidates[i]);
    }
    free(self.values);
    free(self.candidates);
}
