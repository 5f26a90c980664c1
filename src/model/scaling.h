/* How a program's costs grow with its size: the result of `scaling`. */
#ifndef RF_MODEL_SCALING_H
#define RF_MODEL_SCALING_H

#include "model/series.h"

/* With fewer sizes, any curve fits. A region may be too small to measure at one of them. */
enum { RF_MIN_SIZES_FOR_MODELS = 4, RF_MIN_SIZES_OF_A_REGION = 3 };

/* constant + coefficient * p^power * log2(p)^log_power */
typedef struct {
    const char *term; /* such as "p log p"; "constant" if the coefficient is 0 */
    double power;
    int log_power;
    double constant;
    double coefficient;
    double error;     /* the root mean square of the relative deviations */
    double r_squared; /* the share of the variation that the term explains; NaN for a constant */

    /* NULL, or why there is no model. Then `constant` is the value at the largest size. */
    const char *lack;
} rf_growth;

double rf_scaling_growth_at(const rf_growth *growth, double size);

/* Means over the runs of one size. Ratios are to the smallest size. */
typedef struct {
    double size;
    size_t run_count;
    double time;
    double speedup;    /* where the problem grows with the size, this is the efficiency */
    double efficiency; /* where the problem stays the same */
} rf_scaling_step;

/* All zeros is an empty study. */
typedef struct {
    rf_series series;
    const char *parameter;  /* "ranks", or a key of the metadata */
    rf_scaling_step *steps; /* by ascending size */
    size_t step_count;
    rf_growth *growths;         /* of each region's mean exclusive value; NULL with too few sizes */
    rf_growth *slowest_growths; /* the same for the highest rank's value */
    double target_size;         /* for predictions */
} rf_scaling;

void rf_scaling_release(rf_scaling *scaling);

#endif
