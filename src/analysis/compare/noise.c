#include "analysis/compare/noise.h"

#include "analysis/compare/student.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* A few runs say little about one row's noise, so the other rows lend it this much freedom. */
enum { MAX_BORROWED_FREEDOM = 6 };

rf_noise_side rf_noise_side_of(const double *values, const double *samples, size_t count,
                               size_t run_count)
{
    rf_noise_side side = {0};

    for (size_t i = 0; i < count; i++) {
        double part = values[i] / (double)run_count;

        side.mean += part;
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

/* The median, as a few wild rows should not blind the test to the rest. */
static double typical_squares(const rf_noise_change *changes, size_t count)
{
    double *squares = rf_allocate(count, sizeof *squares);

    for (size_t i = 0; i < count; i++) {
        squares[i] = changes[i].before.squares + changes[i].after.squares;
    }
    rf_select(squares, count, count / 2);
    double median = squares[count / 2];

    free(squares);
    return median;
}

double *rf_noise_run_chances(const rf_noise_change *changes, size_t count, size_t before_count,
                             size_t after_count)
{
    size_t own = before_count + after_count - 2;
    size_t borrowed = RF_MIN(MAX_BORROWED_FREEDOM, own * (count / 4));
    double typical_variance = count > 0 ? typical_squares(changes, count) / (double)own : 0;
    double weight = 1 / (double)before_count + 1 / (double)after_count;
    double *strengths = rf_allocate(count, sizeof *strengths);
    double *chances = rf_allocate(count, sizeof *chances);
    double adjusted = 0;

    for (size_t i = 0; i < count; i++) {
        rf_noise_side before = changes[i].before;
        rf_noise_side after = changes[i].after;
        double variance = (before.squares + after.squares + (double)borrowed * typical_variance) /
                          (double)(own + borrowed);
        double change = 2 * fabs(after.mean - before.mean) / (fabs(after.mean) + fabs(before.mean));

        strengths[i] = change > 0 ? change / sqrt(variance * weight) : 0;
    }
    uint32_t *order = rf_sort_order_descending(strengths, count);

    for (size_t i = 0; i < count; i++) {
        double chance = rf_student_tail(strengths[order[i]], own + borrowed);

        adjusted = fmax(adjusted, fmin(chance * (double)(count - i), 1));
        chances[order[i]] = adjusted;
    }
    free(order);
    free(strengths);
    return chances;
}
