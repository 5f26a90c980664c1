/* How one value is distributed over the locations and the ranks of a run. */
#ifndef RF_MODEL_DISTRIBUTION_H
#define RF_MODEL_DISTRIBUTION_H

#include "model/aggregation.h"
#include "model/location_kind.h"

#include <stdint.h>

/*
 * The statistics of one value, such as the inclusive time, in one region or call path. Locations
 * that are only sources of metrics are left out.
 */
typedef struct {
    /* These are taken over the locations that have the value. */
    double sum; /* NaN unless the metric is a sum */
    double mean;
    double std;
    double min;
    double q1;
    double median;
    double q3;
    double max;
    double mean_all; /* over all locations that have any value */
    int64_t max_location;
    double gpu_sum; /* the part of `sum` that is on GPU streams */

    /*
     * These are taken over the ranks that are compared. A rank's value combines its locations on
     * the row's device.
     */
    double rank_mean; /* of a sum, over all of them; otherwise over those that have the row */
    double rank_max;
    int64_t top_rank; /* the first that has `rank_max`, or -1 */
    double
        thread_imbalance; /* the sum of the ranks' busiest threads over that of their mean ones */

    /*
     * These take one location on the row's device from each rank, of any program, and add up their
     * values.
     */
    double busiest_sum; /* the location with the highest value */
    double main_sum;    /* the main thread */
} rf_distribution;

static inline double rf_distribution_sum(const rf_distribution *distribution, rf_device device)
{
    return device == RF_DEVICE_GPU ? distribution->gpu_sum
                                   : distribution->sum - distribution->gpu_sum;
}

/* The one value that stands for all locations: their sum, least, greatest or mean. */
double rf_distribution_aggregate(const rf_distribution *distribution, rf_aggregation aggregation);

#endif
