/* Tests whether changes stand out from the noise of repeated runs, and from that of sampling. */
#ifndef RF_ANALYSIS_COMPARE_NOISE_H
#define RF_ANALYSIS_COMPARE_NOISE_H

#include <stddef.h>

/* One quantity in the runs of one side. A run that lacks it counts as 0. */
typedef struct {
    double mean;
    double squares;  /* of the runs' deviations from the mean, relative to it */
    double samples;  /* in all the runs; infinite if it was not sampled */
    double variance; /* of the mean, as far as sampling causes it */
    double least;    /* of the runs' values */
} rf_noise_side;

typedef struct {
    rf_noise_side before;
    rf_noise_side after;
} rf_noise_change;

/* `values` and their numbers of `samples` are of those `count` out of `run_count` that have it. */
rf_noise_side rf_noise_side_of(const double *values, const double *samples, size_t count,
                               size_t run_count);

/* The chance that sampling alone makes a change so large in that direction. */
double rf_noise_sampling_chance(const rf_noise_change *change);

/*
 * The same for the noise of more than two runs, for each of several changes: a t-test on relative
 * changes, with Holm's adjustment for their number. A change also counts if the least value of the
 * higher side stands out from the lower side's noise. The caller frees the chances.
 */
double *rf_noise_run_chances(const rf_noise_change *changes, size_t count, size_t before_count,
                             size_t after_count);

#endif
