/* How two values of a metric combine: over threads, over ranks and up the call tree. */
#ifndef RF_MODEL_AGGREGATION_H
#define RF_MODEL_AGGREGATION_H

#include "base/error.h"

#include <stddef.h>

/* Only a sum has totals and percentages. */
typedef enum {
    RF_AGGREGATION_SUM,
    RF_AGGREGATION_MIN,
    RF_AGGREGATION_MAX,
    RF_AGGREGATION_RATIO, /* a rate, a quotient or a level, of which there can only be a mean */
} rf_aggregation;

/* Values that are being combined. All zeros holds none. */
typedef struct {
    double value;
    size_t count;
} rf_aggregate;

/* `value` must not be NaN. */
static inline void rf_aggregate_add(rf_aggregate *aggregate, rf_aggregation aggregation,
                                    double value)
{
    if (aggregation == RF_AGGREGATION_SUM || aggregation == RF_AGGREGATION_RATIO) {
        aggregate->value += value;
    } else if (aggregate->count == 0 ||
               (aggregation == RF_AGGREGATION_MIN ? value < aggregate->value
                                                  : value > aggregate->value)) {
        aggregate->value = value;
    }
    aggregate->count++;
}

/*
 * Returns the sum, the minimum, the maximum or the mean. Without any values, a sum is 0 and the
 * others are NaN.
 */
double rf_aggregate_value(rf_aggregate aggregate, rf_aggregation aggregation);

/*
 * Like rf_aggregate_value(), for values of different regions. A ratio is then unknown, since its
 * mean over regions means nothing.
 */
double rf_aggregate_value_of_regions(rf_aggregate aggregate, rf_aggregation aggregation);

/* What a combined value is called in a sentence: "sum", "minimum", "maximum" or "mean". */
const char *rf_aggregation_noun(rf_aggregation aggregation);

/* Fails with a usage error unless the metric can give the widths of stacked boxes. */
bool rf_aggregation_require_sum(rf_aggregation aggregation, const char *metric, rf_error *error);

/* The word that summaries use, such as "max". */
const char *rf_aggregation_name(rf_aggregation aggregation);

/* Returns false, and leaves `aggregation` alone, if none has that name. */
bool rf_aggregation_from_name(const char *name, rf_aggregation *aggregation);

/*
 * Infers the aggregation from a metric's name and unit, as in "max_time" or "Clock [MHz]". The
 * default is a sum.
 */
rf_aggregation rf_aggregation_of_metric(const char *name, const char *unit);

#endif
