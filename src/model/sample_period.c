#include "model/sample_period.h"

#include "base/number.h"

#include <math.h>

double rf_sample_period_of(const rf_profile *profile, size_t metric)
{
    const char *text = rf_metadata_get(&profile->metadata, RF_SAMPLE_PERIOD_KEY);
    double seconds;
    bool is_known = metric == 0 && rf_metrics_have_time(&profile->metrics) &&
                    rf_number_parse_real(rf_span_of(text), &seconds);

    return is_known && isfinite(seconds) && seconds > 0 ? seconds : 0;
}
