#include "analysis/compare/noise.h"

#include "analysis/compare/student.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <stdbool.h>

/* A few runs say little about one row's noise, so the other rows lend it this much freedom. */
enum { MAX_BORROWED_FREEDOM = 6 };

/* The test by the least value is a second chance, and so gets a small part of the false alarms. */
enum { SECOND_TEST_PENALTY = 5, MIN_FREEDOM_OF_ONE_SIDE = 1 };

rf_noise_side rf_noise_side_of(const double *values, const double *samples, size_t count,
                               size_t run_count)
{
    rf_noise_side side = {.least = count == run_count && count > 0 ? values[0] : 0};

    for (size_t i = 0; i < count; i++) {
        double part = values[i] / (double)run_count;

        side.mean += part;
        side.least = fmin(side.least, values[i]);
        side.samples += samples[i];
        side.variance += samples[i] > 0 ? part * part / samples[i] : 0; /* as Poisson's */
    }
    if (side.mean == 0) {
        return side;
    }
    side.squares = (double)(run_count - count);
    for (size_t i = 0; i < count; i++) {
        double deviation = values[i] / side.mean - 1;

        side.squares += deviation * deviation;
    }
    return side;
}

double rf_noise_sampling_chance(const rf_noise_change *change)
{
    double variance = change->before.variance + change->after.variance;
    double difference = fabs(change->after.mean - change->before.mean);

    return variance > 0 ? erfc(difference / sqrt(2 * variance)) / 2 : 0;
}

/* Which runs a test takes the noise from. */
typedef struct {
    bool has_before;
    bool has_after;
    size_t own;      /* degrees of freedom of one row */
    size_t borrowed; /* and those from the typical row */
    double typical_variance;
    double weight;
} t_test;

static double squares_of(const t_test *test, const rf_noise_change *change)
{
    return (test->has_before ? change->before.squares : 0) +
           (test->has_after ? change->after.squares : 0);
}

/* The typical row is the median, as a few wild rows should not blind the test to the rest. */
static t_test prepare(t_test test, const rf_noise_change *changes, size_t count)
{
    double *squares = rf_allocate(count, sizeof *squares);

    for (size_t i = 0; i < count; i++) {
        squares[i] = squares_of(&test, &changes[i]);
    }
    if (count > 0 && test.own > 0) {
        rf_select(squares, count, count / 2);
        test.typical_variance = squares[count / 2] / (double)test.own;
        test.borrowed = RF_MIN(MAX_BORROWED_FREEDOM, test.own * (count / 4));
    }
    free(squares);
    return test;
}

static double chance_of(const t_test *test, const rf_noise_change *change, double low, double high)
{
    size_t freedom = test->own + test->borrowed;
    double variance = (squares_of(test, change) + (double)test->borrowed * test->typical_variance) /
                      (double)freedom;
    double relative = 2 * (high - low) / (fabs(high) + fabs(low));

    return rf_student_tail(relative > 0 ? relative / sqrt(variance * test->weight) : 0, freedom);
}

/*
 * One very slow run inflates the variance of its side by more than it raises the mean, and so
 * would hide that all runs of that side are slower. The least of them does not depend on it.
 */
static double chance_of_least(const t_test *lower_side, const rf_noise_change *change,
                              const rf_noise_side *low, const rf_noise_side *high)
{
    return lower_side->own >= MIN_FREEDOM_OF_ONE_SIDE && low->mean > 0 && high->least > low->mean
               ? SECOND_TEST_PENALTY * chance_of(lower_side, change, low->mean, high->least)
               : 1;
}

double *rf_noise_run_chances(const rf_noise_change *changes, size_t count, size_t before_count,
                             size_t after_count)
{
    double weight = 1 / (double)before_count + 1 / (double)after_count;
    t_test both = {true, true, before_count + after_count - 2, .weight = weight};
    t_test of_before = {true, false, before_count - 1, .weight = weight};
    t_test of_after = {false, true, after_count - 1, .weight = weight};
    double *strengths = rf_allocate(count, sizeof *strengths);
    double *chances = rf_allocate(count, sizeof *chances);
    double adjusted = 0;

    both = prepare(both, changes, count);
    of_before = prepare(of_before, changes, count);
    of_after = prepare(of_after, changes, count);
    for (size_t i = 0; i < count; i++) {
        const rf_noise_change *change = &changes[i];
        bool has_grown = change->after.mean > change->before.mean;
        const rf_noise_side *low = has_grown ? &change->before : &change->after;
        const rf_noise_side *high = has_grown ? &change->after : &change->before;

        chances[i] = fmin(chance_of(&both, change, low->mean, high->mean),
                          chance_of_least(has_grown ? &of_before : &of_after, change, low, high));
        strengths[i] = -chances[i];
    }
    uint32_t *order = rf_sort_order_descending(strengths, count);

    for (size_t i = 0; i < count; i++) {
        adjusted = fmax(adjusted, fmin(chances[order[i]] * (double)(count - i), 1));
        chances[order[i]] = adjusted;
    }
    free(order);
    free(strengths);
    return chances;
}
