/* Fits growth models to costs that were measured at several sizes. */
#ifndef RF_ANALYSIS_COMPARE_GROWTH_H
#define RF_ANALYSIS_COMPARE_GROWTH_H

#include "model/scaling.h"

/* Sizes are positive, may repeat, and have at least RF_MIN_SIZES_OF_A_REGION distinct values. */
rf_growth rf_growth_fit(const double *sizes, const double *values, size_t count);

/* The study has its finished series. Sets the target size to eight times the largest if it is 0. */
void rf_growth_study_scaling(rf_scaling *scaling);

#endif
