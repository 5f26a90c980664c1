/*
 * The things that are clustered: the complete ranks of a run, or the threads of a run that has one
 * rank. A point's values are the first metric's exclusive ones, apart for each kind of location.
 */
#ifndef RF_ANALYSIS_CLUSTER_POINTS_H
#define RF_ANALYSIS_CLUSTER_POINTS_H

#include "analysis/activity/region_class.h"
#include "comm/partition.h"
#include "model/summary.h"

/* The kinds that have values come before that of the sources of metrics. */
enum { RF_POINT_KINDS = RF_LOCATION_METRICS };

typedef struct {
    const rf_summary *summary;
    size_t count;
    rf_partition *locations; /* by point */
    rf_partition own;        /* the points whose first location is on this process */

    rf_region_class *classes; /* by region; it is start-up only if it is so on all its paths */

    /* The values of the locations that follow this process's last, up to the end of its point. */
    rf_values *borrowed;
    size_t borrowed_count;
} rf_points;

/*
 * Collective. Forms the points, and fetches the values of those whose locations continue on later
 * processes. The summary must have its location table.
 */
rf_points rf_points_create(const rf_comm *comm, const rf_summary *summary);
void rf_points_release(rf_points *points);

/* The flat values of a location of an own point. Only the first metric is sure to be there. */
const rf_values *rf_points_values(const rf_points *points, size_t location);

/* The kind whose features a location adds to. Threads that are compared are all of one kind. */
rf_location_kind rf_points_kind(const rf_points *points, size_t location);

/* Ranks that start at different moments, or have idle threads, still behave alike. */
static inline bool rf_points_ignore(const rf_points *points, size_t location, uint32_t region)
{
    rf_region_class class = points->classes[region];

    return class.activity == RF_ACTIVITY_STARTUP ||
           (points->summary->location_table.locations[location].kind == RF_LOCATION_THREAD &&
            (class.spans_thread || class.activity == RF_ACTIVITY_IDLE));
}

/* An own point's value in a region, over its locations of one kind; 0 if they lack the region. */
double rf_points_value(const rf_points *points, size_t point, rf_location_kind kind,
                       uint32_t region);

/* Any point's sum over all regions and its locations of one kind. */
double rf_points_total(const rf_points *points, size_t point, rf_location_kind kind);

/* The same for an own point, without the regions that are ignored. */
double rf_points_compared_total(const rf_points *points, size_t point, rf_location_kind kind);

#endif
