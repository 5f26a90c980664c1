#include "analysis/axes.h"

#include "base/memory.h"
#include "base/sort.h"
#include "parallel/exchange.h"

#include <math.h>

/* A difference matters from this share of a location's total, or of the largest region. */
#define LEAST_SHARE_OF_TOTAL 0.01
#define LEAST_SHARE_OF_REGION 0.2

static double value_of(const double *cells)
{
    return cells && isfinite(cells[RF_EXCLUSIVE(0)]) ? cells[RF_EXCLUSIVE(0)] : 0;
}

static void choose_points(rf_axes *axes, const rf_summary *summary)
{
    const rf_census *census = &summary->census;
    size_t first = summary->profile.first_location;
    double total = 0;

    axes->locations = rf_allocate(census->count, sizeof *axes->locations);
    for (size_t i = 0; i < census->count; i++) {
        if (census->has_values[i] && census->locations[i].complete) {
            axes->locations[axes->point_count++] = i;
            axes->own_points.first += i < first;
            axes->own_points.end += i < first + summary->profile.location_count;
            total += census->totals[i];
        }
    }
    axes->least_difference = LEAST_SHARE_OF_TOTAL * total / (double)RF_MAX(axes->point_count, 1);
}

static const rf_values *values_of(const rf_axes *axes, const rf_profile *profile, size_t own_point)
{
    return &profile->locations[axes->locations[own_point] - profile->first_location].flat;
}

/* Collective. Each region's highest value, then each one's lowest, negated. */
static double *find_extremes(const rf_axes *axes, const rf_profile *profile)
{
    size_t count = profile->regions.count;
    size_t own_count = axes->own_points.end - axes->own_points.first;
    double *extremes = rf_allocate(2 * count, sizeof *extremes);
    size_t *present = rf_allocate_zeroed(count, sizeof *present);

    for (size_t i = 0; i < 2 * count; i++) {
        extremes[i] = -INFINITY;
    }
    for (size_t point = axes->own_points.first; point < axes->own_points.end; point++) {
        const rf_values *values = values_of(axes, profile, point);

        for (size_t entry = 0; entry < values->count; entry++) {
            uint32_t region = values->index[entry];
            double value = value_of(rf_values_cells(values, entry));

            extremes[region] = fmax(extremes[region], value);
            extremes[count + region] = fmax(extremes[count + region], -value);
            present[region]++;
        }
    }
    for (size_t region = 0; region < count; region++) {
        if (present[region] < own_count) {
            extremes[region] = fmax(extremes[region], 0);
            extremes[count + region] = fmax(extremes[count + region], 0);
        }
    }
    free(present);
    rf_comm_max_real(axes->comm, extremes, 2 * count);
    return extremes;
}

/* Collective. */
static void choose_axes(rf_axes *axes, const rf_profile *profile)
{
    size_t count = profile->regions.count;
    double *extremes = find_extremes(axes, profile);
    double *ranges = rf_allocate_zeroed(count, sizeof *ranges);
    double largest = 0;

    for (size_t region = 0; region < count; region++) {
        if (profile->regions.items[region].additive) {
            ranges[region] = extremes[region] + extremes[count + region];
            largest = fmax(largest, extremes[region]);
        }
    }
    axes->least_difference = fmin(axes->least_difference, LEAST_SHARE_OF_REGION * largest);
    uint32_t *widest = rf_sort_order_highest(ranges, count, RF_MOST_AXES);

    for (size_t i = 0; i < RF_MIN(count, RF_MOST_AXES) && ranges[widest[i]] > 0; i++) {
        axes->regions[axes->axis_count++] = widest[i];
    }
    axes->regions[axes->axis_count++] = RF_NONE;
    free(widest);
    free(ranges);
    free(extremes);
}

static void fill_points(rf_axes *axes, const rf_summary *summary)
{
    size_t own_count = axes->own_points.end - axes->own_points.first;
    double *next = rf_allocate(own_count, axes->axis_count * sizeof *next);

    axes->by_point = next;
    for (size_t point = axes->own_points.first; point < axes->own_points.end; point++) {
        const rf_values *values = values_of(axes, &summary->profile, point);
        double total = summary->census.totals[axes->locations[point]];

        for (size_t axis = 0; axis + 1 < axes->axis_count; axis++) {
            *next++ = value_of(rf_values_find(values, axes->regions[axis]));
        }
        *next++ = isfinite(total) ? total : 0;
    }
}

/* Collective. */
static void fill_axes(rf_axes *axes)
{
    size_t size = rf_comm_size(axes->comm);
    rf_mailbag bag = rf_mailbag_create(axes->comm);

    for (size_t owner = 0; owner < size; owner++) {
        rf_share theirs = rf_share_of_part(axes->axis_count, owner, size);

        for (size_t point = axes->own_points.first; point < axes->own_points.end; point++) {
            rf_buffer_append(&bag.to[owner], rf_axes_point(axes, point) + theirs.first,
                             (theirs.end - theirs.first) * sizeof(double));
        }
    }
    axes->own_axes = rf_share_evenly(axes->comm, axes->axis_count);
    size_t own_count = axes->own_axes.end - axes->own_axes.first;
    rf_span arrived = rf_mailbag_exchange(&bag);

    axes->by_axis = rf_allocate(own_count, axes->point_count * sizeof *axes->by_axis);
    for (size_t point = 0; point < axes->point_count; point++) {
        for (size_t i = 0; i < own_count; i++) {
            axes->by_axis[i * axes->point_count + point] = rf_unpack_real(&arrived);
        }
    }
    rf_mailbag_release(&bag);
    for (size_t axis = axes->own_axes.first; axis < axes->own_axes.end; axis++) {
        axes->orders[axis] = rf_sort_order_falling(rf_axes_axis(axes, axis), axes->point_count);
    }
}

rf_axes rf_axes_create(const rf_comm *comm, const rf_summary *summary)
{
    rf_axes axes = {.comm = comm};

    choose_points(&axes, summary);
    choose_axes(&axes, &summary->profile);
    fill_points(&axes, summary);
    fill_axes(&axes);
    return axes;
}

void rf_axes_release(rf_axes *axes)
{
    for (size_t axis = 0; axis < axes->axis_count; axis++) {
        free(axes->orders[axis]);
    }
    free(axes->locations);
    free(axes->by_point);
    free(axes->by_axis);
    *axes = (rf_axes){0};
}

rf_centres rf_centres_find(const rf_axes *axes, const uint32_t *labels, size_t cluster_count)
{
    size_t width = axes->axis_count;
    rf_centres centres = {
        .sizes = rf_allocate_zeroed(cluster_count, sizeof *centres.sizes),
        .means = rf_allocate_zeroed(cluster_count, width * sizeof *centres.means),
        .squares = rf_allocate_zeroed(cluster_count, width * sizeof *centres.squares),
    };

    for (size_t point = 0; point < axes->point_count; point++) {
        centres.sizes[labels[point]]++;
    }
    for (size_t axis = axes->own_axes.first; axis < axes->own_axes.end; axis++) {
        const double *values = rf_axes_axis(axes, axis);

        for (size_t point = 0; point < axes->point_count; point++) {
            centres.means[labels[point] * width + axis] += values[point];
        }
        for (size_t cluster = 0; cluster < cluster_count; cluster++) {
            centres.means[cluster * width + axis] /= (double)RF_MAX(centres.sizes[cluster], 1);
        }
        for (size_t point = 0; point < axes->point_count; point++) {
            double deviation = values[point] - centres.means[labels[point] * width + axis];

            centres.squares[labels[point] * width + axis] += deviation * deviation;
        }
    }
    rf_comm_pool(axes->comm, centres.means, cluster_count * width);
    rf_comm_pool(axes->comm, centres.squares, cluster_count * width);
    return centres;
}

void rf_centres_release(rf_centres *centres)
{
    free(centres->sizes);
    free(centres->means);
    free(centres->squares);
    *centres = (rf_centres){0};
}
