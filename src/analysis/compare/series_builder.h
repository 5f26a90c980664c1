/* Reduces runs to the values by which they are compared. It needs only their stored results. */
#ifndef RF_ANALYSIS_COMPARE_SERIES_BUILDER_H
#define RF_ANALYSIS_COMPARE_SERIES_BUILDER_H

#include "analysis/compare/region_match.h"
#include "model/series.h"

/* The caller sets `series`, which must be empty, and zeroes the rest. */
typedef struct {
    rf_series *series;
    rf_region_match match;
} rf_series_builder;

/* Leaves the series alone. */
void rf_series_builder_release(rf_series_builder *builder);

/* `summary` must have the statistics of its tree, as on the first process. */
void rf_series_builder_add(rf_series_builder *builder, const rf_summary *summary, size_t metric,
                           const char *name, double parameter);

#endif
