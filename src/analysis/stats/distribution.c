#include "analysis/stats/distribution.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* Selects within `first` to `end` - 1, which is enough once earlier selections bound the place. */
static double quantile(double *values, size_t count, double share, size_t first, size_t end)
{
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    double fraction = position - (double)below;

    rf_select(values + first, end - first, below - first);
    if (fraction == 0) {
        return values[below];
    }
    double above = values[below + 1];

    for (size_t i = below + 2; i < end; i++) {
        above = RF_MIN(above, values[i]);
    }
    return values[below] + fraction * (above - values[below]);
}

static void find_quartiles(double *values, size_t count, rf_distribution *distribution)
{
    size_t middle = (count - 1) / 2;
    bool is_short = count < 8;

    if (distribution->min == distribution->max) {
        distribution->q1 = distribution->median = distribution->q3 = distribution->min;
        return;
    }
    distribution->median = quantile(values, count, 0.5, 0, count);
    distribution->q1 = quantile(values, count, 0.25, 0, is_short ? count : middle + 1);
    distribution->q3 = quantile(values, count, 0.75, is_short ? 0 : middle + 1, count);
}

rf_distribution rf_distribution_of(double *values, const uint32_t *locations, size_t count,
                                   size_t population)
{
    rf_distribution distribution = {0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0, -1};
    double least = INFINITY;
    double squares = 0;
    size_t known = 0;

    for (size_t i = 0; i < count; i++) {
        double value = values[i];

        if (isnan(value)) {
            continue;
        }
        if (known == 0 || value > distribution.max) {
            distribution.max = value;
            distribution.max_location = locations[i];
        }
        least = RF_MIN(least, value);
        distribution.sum += value;
        values[known++] = value;
    }
    if (known == 0) {
        return distribution;
    }
    distribution.min = least;
    distribution.mean = least == distribution.max ? least : distribution.sum / (double)known;
    distribution.mean_all = distribution.sum / (double)population;
    for (size_t i = 0; i < known; i++) {
        squares += (values[i] - distribution.mean) * (values[i] - distribution.mean);
    }
    distribution.std = sqrt(squares / (double)known);
    find_quartiles(values, known, &distribution);
    return distribution;
}
