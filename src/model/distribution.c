#include "model/distribution.h"

#include <math.h>

double rf_distribution_aggregate(const rf_distribution *distribution, rf_aggregation aggregation)
{
    switch (aggregation) {
    case RF_AGGREGATION_MIN:
        return distribution->min;
    case RF_AGGREGATION_MAX:
        return distribution->max;
    case RF_AGGREGATION_RATIO:
        /* A derived metric has the result of its formula in place of a sum. */
        return isnan(distribution->sum) ? distribution->mean : distribution->sum;
    default:
        return distribution->sum;
    }
}
