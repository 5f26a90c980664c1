/* What one sample stands for, in a sampled run whose input has times but no counts of samples. */
#ifndef RF_MODEL_SAMPLE_PERIOD_H
#define RF_MODEL_SAMPLE_PERIOD_H

#include "model/profile.h"

#define RF_SAMPLE_PERIOD_KEY "estimated seconds per sample"

/* Of a unified profile. It is 0 unless the metric is the time and the reader gave an estimate. */
double rf_sample_period_of(const rf_profile *profile, size_t metric);

#endif
