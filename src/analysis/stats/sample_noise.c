#include "analysis/stats/sample_noise.h"

#include "model/sample_period.h"

#include <math.h>
#include <stdlib.h>

/* A lead must be this many standard deviations beyond the largest that chance is likely to give. */
#define SIGNIFICANCE 2.5

double rf_sample_noise_weight(const rf_summary *summary, size_t metric)
{
    const rf_metrics *metrics = &summary->profile.metrics;
    rf_span event = rf_span_of(metrics->items[metric].name);
    uint32_t counts = RF_NONE;

    if (rf_span_skip(&event, "period:") || rf_span_skip(&event, "samples:")) {
        char *wanted = rf_text_format("samples:%s", event.start);

        counts = rf_metrics_find(metrics, wanted);
        free(wanted);
    }
    counts = counts == RF_NONE ? rf_metrics_find(metrics, "samples") : counts;
    double weight = counts == RF_NONE
                        ? rf_sample_period_of(&summary->profile, metric)
                        : rf_summary_total(summary, metric) / rf_summary_total(summary, counts);

    return isfinite(weight) && weight > 0 ? weight : 0;
}

/* Counts are Poisson's, and the largest of n lies about sqrt(2 ln n) standard deviations high. */
bool rf_sample_noise_is_exceeded(double high, double low, size_t count, double weight)
{
    double chance = sqrt(2 * log((double)count));

    return high - low >= (chance + SIGNIFICANCE) * sqrt(weight * (fabs(high) + fabs(low)));
}
