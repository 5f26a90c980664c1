/*
 * The space in which locations are clustered. Its points are the complete locations that have
 * values; its axes are the regions whose exclusive values range the widest, and then their total.
 *
 * It is held twice: by point, where the location is, and by axis, each on one process. Whatever is
 * computed along an axis or across a point is thus the same at any process count.
 */
#ifndef RF_ANALYSIS_AXES_H
#define RF_ANALYSIS_AXES_H

#include "model/summary.h"
#include "parallel/share.h"

enum { RF_MOST_AXES = 64 };

typedef struct {
    const rf_comm *comm;
    double least_difference; /* that is worth a user's attention */

    size_t point_count;
    size_t *locations; /* by point */
    rf_share own_points;
    double *by_point;

    size_t axis_count;
    uint32_t regions[RF_MOST_AXES + 1]; /* RF_NONE for the total */
    rf_share own_axes;
    double *by_axis;
    uint32_t *orders[RF_MOST_AXES + 1]; /* of own axes: the points by falling value */
} rf_axes;

/* Collective. The summary must have its census. */
rf_axes rf_axes_create(const rf_comm *comm, const rf_summary *summary);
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

/* Collective. `labels` gives each point's cluster. */
rf_centres rf_centres_find(const rf_axes *axes, const uint32_t *labels, size_t cluster_count);
void rf_centres_release(rf_centres *centres);

#endif
