/* Counts of samples differ by chance. These tell a real difference from that. */
#ifndef RF_ANALYSIS_STATS_SAMPLE_NOISE_H
#define RF_ANALYSIS_STATS_SAMPLE_NOISE_H

#include "model/summary.h"

/* How much of a metric one sample stands for on average, or 0 if the metric was not sampled. */
double rf_sample_noise_weight(const rf_summary *summary, size_t metric);

/*
 * Whether `high`, the largest of `count` values, is further above their usual `low` than chance
 * would put it. One sample is worth `weight`, which is 0 for values that were measured.
 */
bool rf_sample_noise_is_exceeded(double high, double low, size_t count, double weight);

#endif
