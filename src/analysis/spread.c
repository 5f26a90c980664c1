#include "analysis/spread.h"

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

static void find_quartiles(double *values, size_t count, rf_spread *spread)
{
    size_t middle = (count - 1) / 2;
    bool is_short = count < 8;

    if (spread->min == spread->max) {
        spread->q1 = spread->median = spread->q3 = spread->min;
        return;
    }
    spread->median = quantile(values, count, 0.5, 0, count);
    spread->q1 = quantile(values, count, 0.25, 0, is_short ? count : middle + 1);
    spread->q3 = quantile(values, count, 0.75, is_short ? 0 : middle + 1, count);
}

rf_spread rf_spread_of(double *values, const uint32_t *locations, size_t count, size_t population)
{
    rf_spread spread = {0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0, -1};
    double least = INFINITY;
    double squares = 0;
    size_t known = 0;

    for (size_t i = 0; i < count; i++) {
        double value = values[i];

        if (isnan(value)) {
            continue;
        }
        if (known == 0 || value > spread.max) {
            spread.max = value;
            spread.max_location = locations[i];
        }
        least = RF_MIN(least, value);
        spread.sum += value;
        values[known++] = value;
    }
    if (known == 0) {
        return spread;
    }
    spread.min = least;
    spread.mean = least == spread.max ? least : spread.sum / (double)known;
    spread.mean_all = spread.sum / (double)population;
    for (size_t i = 0; i < known; i++) {
        squares += (values[i] - spread.mean) * (values[i] - spread.mean);
    }
    spread.std = sqrt(squares / (double)known);
    find_quartiles(values, known, &spread);
    return spread;
}
