/*
 * A derived metric has values like any other, and its expression is in the run's metadata. Unless
 * it is a sum, its value for several locations or rows is its formula of their operands' sums.
 */
#ifndef RF_MODEL_DERIVED_H
#define RF_MODEL_DERIVED_H

#include "model/formula.h"
#include "model/summary.h"

/* The metric's name follows this in the key. The value names only measured metrics. */
#define RF_DERIVED_KEY "rankfold derived "

/* The expression of the metric with that name, or NULL if it is not derived. */
const char *rf_derived_expression(const rf_metadata *metadata, const char *name);

/* Returns whether the metric is derived and no sum, and then fills `formula`. */
bool rf_derived_formula(const rf_profile *profile, size_t metric, rf_formula *formula);

/* How a metric's values are combined, in a sentence: as rf_aggregation_noun(), or by a formula. */
const char *rf_derived_noun(const rf_profile *profile, size_t metric);

/* That noun for a formula. */
#define RF_DERIVED_NOUN "formula of the sums"

/* The formula's result for the whole run, on its main device. */
double rf_derived_total(const rf_summary *summary, const rf_formula *formula);

#endif
