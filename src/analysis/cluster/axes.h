/*
 * The space in which points are clustered. Its axes are the pairs of a region and a kind of
 * location whose values range the widest, and then each kind's total.
 *
 * It is held twice: by point, where the location is, and by axis, each on one process. Whatever is
 * computed along an axis or across a point is thus the same at any process count.
 */
#ifndef RF_ANALYSIS_CLUSTER_AXES_H
#define RF_ANALYSIS_CLUSTER_AXES_H

#include "analysis/cluster/points.h"

enum { RF_MAX_REGION_AXES = 64, RF_MAX_AXES = RF_MAX_REGION_AXES + RF_POINT_KINDS };

typedef struct {
    uint32_t region; /* RF_NONE for the total */
    rf_location_kind kind;
    double min_difference; /* that is worth a user's attention */
} rf_axis;

typedef struct {
    const rf_comm *comm;
    double sample_weight; /* 0 unless the values were sampled */

    size_t point_count;
    rf_partition own_points;
    double *by_point;

    size_t axis_count;
    size_t region_axis_count; /* these come first */
    rf_axis items[RF_MAX_AXES];
    rf_partition own_axes;
    double *by_axis;
    uint32_t *orders[RF_MAX_AXES]; /* of own axes: the points by descending value */
} rf_axes;

/*
 * Collective. Chooses the axes and distributes the points' coordinates. The caller releases the
 * result.
 */
rf_axes rf_axes_create(const rf_comm *comm, const rf_points *points);
void rf_axes_release(rf_axes *axes);

static inline const double *rf_axes_point(const rf_axes *axes, size_t own_point)
{
    return axes->by_point + (own_point - axes->own_points.first) * axes->axis_count;
}

static inline const double *rf_axes_axis(const rf_axes *axes, size_t own_axis)
{
    return axes->by_axis + (own_axis - axes->own_axes.first) * axes->point_count;
}

/* Where the clusters lie. `means` and `squares` go by cluster, then axis. */
typedef struct {
    size_t *sizes;
    double *means;
    double *squares; /* sums of squared deviations */
} rf_centres;

/*
 * Collective. Computes the centre of each cluster, where `labels` gives each point's cluster. The
 * caller releases the result.
 */
rf_centres rf_axes_find_centres(const rf_axes *axes, const uint32_t *labels, size_t cluster_count);
void rf_axes_release_centres(rf_centres *centres);

#endif
