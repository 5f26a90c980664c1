/* Fits growth models to costs that were measured at several sizes. */
#ifndef RF_ANALYSIS_GROWTH_H
#define RF_ANALYSIS_GROWTH_H

#include "model/scaling.h"

/* Sizes are positive, may repeat, and have at least RF_LEAST_SIZES_FOR_MODELS distinct values. */
rf_growth rf_fit_growth(const double *sizes, const double *values, size_t count);

/* The study has its finished series. Sets the target size to eight times the largest if it is 0. */
void rf_study_scaling(rf_scaling *scaling);

#endif
