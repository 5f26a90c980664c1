/* Compares the ranks in one row, each by the values of all its locations together. */
#ifndef RF_ANALYSIS_STATS_RANK_STATS_H
#define RF_ANALYSIS_STATS_RANK_STATS_H

#include "model/summary.h"

/* What the comparison needs to know about the run, worked out once for all rows. */
typedef struct {
    const rf_location_table *location_table;
    size_t rank_count; /* of those that are compared */

    /*
     * By location: how many locations with values its rank has on its device. It is NULL if each
     * rank is compared and is a single thread, so that the statistics over locations say it all.
     */
    uint32_t *peers;

    bool is_averaged; /* the one location is a mean over ranks, of which none is known */
} rf_rank_stats;

rf_rank_stats rf_rank_stats_create(const rf_location_table *location_table);
void rf_rank_stats_release(rf_rank_stats *stats);

/* One cell of one row, in the order of the locations that have the row. NaN is no value. */
typedef struct {
    double *values;
    const uint32_t *locations;
    size_t count;
    rf_device device; /* whose locations make up the ranks' values */
    rf_aggregation aggregation;
} rf_rank_values;

/*
 * Returns all statistics of a row, over locations and over ranks. It reorders the values, as
 * rf_distribution_of() does.
 */
rf_distribution rf_rank_stats_describe(const rf_rank_stats *stats, rf_rank_values row,
                                       size_t population);

#endif
