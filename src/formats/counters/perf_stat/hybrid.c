/*
 * perf scales each count up to the whole time for which the event was enabled. Counts of different
 * CPUs add up. But a task runs on one kind of core at a time, so that each of its counts estimates
 * the whole run, and their sum would be about twice the truth. Such counts were enabled for the
 * same time and ran for 100% of it at most; their mean by running time is the total.
 */
#include "formats/counters/perf_stat/hybrid.h"

#include <math.h>

/* perf prints percentages to two places, and enables one event after the other. */
#define PERCENT_ROUNDING 0.005
#define TOLERANCE 1.01

void rf_hybrid_count_add(rf_hybrid_count *total, const rf_stat_line *line)
{
    double percent = line->running_percent;

    if (isnan(line->value)) {
        return;
    }
    if (total->count++ == 0) {
        total->max_enabled_time = INFINITY;
    }
    total->sum += line->value;
    total->weighted_sum += line->value * percent;
    total->percent += percent;
    total->min_enabled_time =
        fmax(total->min_enabled_time, 100 * line->running_time / (percent + PERCENT_ROUNDING));
    if (percent > PERCENT_ROUNDING) {
        total->max_enabled_time =
            fmin(total->max_enabled_time, 100 * line->running_time / (percent - PERCENT_ROUNDING));
    }
}

double rf_hybrid_count_value(const rf_hybrid_count *total, bool counts_cpus)
{
    bool took_turns = !counts_cpus && total->count > 1 && total->percent > 0 &&
                      total->percent <= 100 * TOLERANCE &&
                      total->min_enabled_time <= total->max_enabled_time * TOLERANCE;

    if (total->count == 0) {
        return NAN;
    }
    return took_turns ? round(total->weighted_sum / total->percent) : total->sum;
}
