/* Derived metrics that need no --derive, since their counters have well-known names. */
#ifndef RF_MODEL_USUAL_METRICS_H
#define RF_MODEL_USUAL_METRICS_H

#include "model/formula.h"
#include "model/profile.h"

/* Their names, ending in NULL. */
extern const char *const rf_usual_metrics[];

/*
 * Returns the expression that gives the usual metric with this name from the profile's counters,
 * which the caller frees, and fills `formula`. It returns NULL if the counters are missing, or if
 * the profile has a metric of that name already.
 */
char *rf_usual_metrics_expression(const rf_profile *profile, const char *name, rf_formula *formula);

/* Whether a list of names between commas has this one, in any case. */
bool rf_usual_metrics_is_listed(const char *name, const char *list);

#endif
