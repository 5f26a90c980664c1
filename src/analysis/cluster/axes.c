#include "analysis/cluster/axes.h"

#include "analysis/stats/sample_noise.h"
#include "base/memory.h"
#include "base/sort.h"
#include "comm/alltoallv.h"

#include <math.h>

/* A difference matters from this share of a kind's total, or of its largest region. */
#define MIN_SHARE_OF_TOTAL 0.01
#define MIN_SHARE_OF_REGION 0.2

/* A feature is a region on one kind of location. They are numbered by kind, then region. */
typedef struct {
    size_t count;
    double *extremes;      /* each one's highest value, then each one's lowest, negated */
    size_t *present;       /* on so many own points */
    rf_aggregate *current; /* of the point that is being looked at */
    size_t *touched;       /* the features that this point has */
} feature_ranges;

static void widen_ranges(feature_ranges *ranges, const rf_points *points, size_t point)
{
    const rf_profile *profile = &points->summary->profile;
    rf_aggregation aggregation = profile->metrics.items[0].aggregation;
    size_t touched = 0;

    for (size_t i = points->locations[point].first; i < points->locations[point].end; i++) {
        const rf_values *values = rf_points_values(points, i);
        size_t first = rf_points_kind(points, i) * profile->regions.count;

        for (size_t entry = 0; entry < values->count; entry++) {
            size_t feature = first + values->index[entry];
            double value = rf_values_cells(values, entry)[RF_EXCLUSIVE(0)];

            if (isfinite(value) && !rf_points_ignore(points, i, values->index[entry])) {
                ranges->touched[touched] = feature;
                touched += ranges->current[feature].count == 0;
                rf_aggregate_add(&ranges->current[feature], aggregation, value);
            }
        }
    }
    for (size_t i = 0; i < touched; i++) {
        size_t feature = ranges->touched[i];
        double value = rf_aggregate_value(ranges->current[feature], aggregation);
        double *extremes = ranges->extremes + feature;

        extremes[0] = RF_MAX(extremes[0], value);
        extremes[ranges->count] = RF_MAX(extremes[ranges->count], -value);
        ranges->present[feature]++;
        ranges->current[feature] = (rf_aggregate){0};
    }
}

/* Collective. Returns the `extremes` of `count` features. */
static double *find_extremes(const rf_comm *comm, const rf_points *points, size_t count)
{
    feature_ranges ranges = {
        .count = count,
        .extremes = rf_allocate(2 * count, sizeof *ranges.extremes),
        .present = rf_allocate_zeroed(count, sizeof *ranges.present),
        .current = rf_allocate_zeroed(count, sizeof *ranges.current),
        .touched = rf_allocate(count + 1, sizeof *ranges.touched),
    };
    double *extremes = ranges.extremes;

    for (size_t i = 0; i < 2 * count; i++) {
        extremes[i] = -INFINITY;
    }
    for (size_t point = points->own.first; point < points->own.end; point++) {
        widen_ranges(&ranges, points, point);
    }
    for (size_t feature = 0; feature < count; feature++) {
        if (ranges.present[feature] < points->own.end - points->own.first) {
            extremes[feature] = fmax(extremes[feature], 0);
            extremes[count + feature] = fmax(extremes[count + feature], 0);
        }
    }
    free(ranges.present);
    free(ranges.current);
    free(ranges.touched);
    rf_comm_max_real(comm, extremes, 2 * count);
    return extremes;
}

/* The number after the last kind that any point has, so that absent kinds cost nothing. */
static size_t count_kinds(const rf_points *points)
{
    const rf_location_table *location_table = &points->summary->location_table;
    size_t count = 1;

    for (size_t i = 0; i < location_table->count; i++) {
        count = location_table->has_values[i] ? RF_MAX(count, (size_t)rf_points_kind(points, i) + 1)
                                              : count;
    }
    return count;
}

static double min_difference_of(const rf_points *points, rf_location_kind kind,
                                const double *highest)
{
    const rf_profile *profile = &points->summary->profile;
    double largest = 0;
    double total = 0;

    for (size_t region = 0; region < profile->regions.count; region++) {
        largest =
            profile->regions.items[region].additive ? fmax(largest, highest[region]) : largest;
    }
    if (!rf_metric_is_sum(&profile->metrics.items[0])) {
        return MIN_SHARE_OF_TOTAL * largest;
    }
    for (size_t point = 0; point < points->count; point++) {
        total += rf_points_total(points, point, kind);
    }
    return fmin(MIN_SHARE_OF_TOTAL * total / (double)RF_MAX(points->count, 1),
                MIN_SHARE_OF_REGION * largest);
}

/* Collective. */
static void choose_axes(rf_axes *axes, const rf_points *points)
{
    const rf_profile *profile = &points->summary->profile;
    size_t region_count = profile->regions.count;
    size_t kind_count = count_kinds(points);
    size_t count = kind_count * region_count;
    double *extremes = find_extremes(axes->comm, points, count);
    double *ranges = rf_allocate_zeroed(count, sizeof *ranges);
    rf_axis totals[RF_POINT_KINDS] = {0};

    for (rf_location_kind kind = 0; kind < kind_count; kind++) {
        size_t first = kind * region_count;

        totals[kind] = (rf_axis){RF_NONE, kind, min_difference_of(points, kind, extremes + first)};
        for (size_t region = 0; region < region_count; region++) {
            if (profile->regions.items[region].additive) {
                ranges[first + region] =
                    extremes[first + region] + extremes[count + first + region];
            }
        }
    }
    uint32_t *widest = rf_sort_order_highest(ranges, count, RF_MAX_REGION_AXES);

    for (size_t i = 0; i < RF_MIN(count, RF_MAX_REGION_AXES) && ranges[widest[i]] > 0; i++) {
        axes->items[axes->axis_count] = totals[widest[i] / region_count];
        axes->items[axes->axis_count++].region = (uint32_t)(widest[i] % region_count);
    }
    axes->region_axis_count = axes->axis_count;
    for (size_t kind = 0; kind < kind_count && rf_metric_is_sum(&profile->metrics.items[0]);
         kind++) {
        axes->items[axes->axis_count++] = totals[kind];
    }
    free(widest);
    free(ranges);
    free(extremes);
}

static void fill_points(rf_axes *axes, const rf_points *points)
{
    double *next =
        rf_allocate(points->own.end - points->own.first, axes->axis_count * sizeof *next);

    axes->by_point = next;
    for (size_t point = points->own.first; point < points->own.end; point++) {
        for (const rf_axis *axis = axes->items; axis < axes->items + axes->axis_count; axis++) {
            *next++ = axis->region == RF_NONE
                          ? rf_points_compared_total(points, point, axis->kind)
                          : rf_points_value(points, point, axis->kind, axis->region);
        }
    }
}

/* Posts each process the own points' values along one of its axes, if it has that many. */
static void post_axis(const rf_axes *axes, size_t turn, rf_alltoallv *alltoallv)
{
    size_t size = rf_comm_size(axes->comm);

    for (size_t owner = 0; owner < size; owner++) {
        rf_partition theirs = rf_partition_of_part(axes->axis_count, owner, size);

        for (size_t point = axes->own_points.first;
             theirs.first + turn < theirs.end && point < axes->own_points.end; point++) {
            rf_pack_real(&alltoallv->to[owner], rf_axes_point(axes, point)[theirs.first + turn]);
        }
    }
}

/* Collective. One axis travels at a time, so that the buffers hold no further copies of all. */
static void fill_axes(rf_axes *axes)
{
    size_t size = rf_comm_size(axes->comm);
    rf_alltoallv alltoallv = rf_alltoallv_create(axes->comm);

    axes->own_axes = rf_partition_evenly(axes->comm, axes->axis_count);
    axes->by_axis = rf_allocate(axes->own_axes.end - axes->own_axes.first,
                                axes->point_count * sizeof *axes->by_axis);
    for (size_t turn = 0; turn * size < axes->axis_count; turn++) {
        post_axis(axes, turn, &alltoallv);
        rf_span arrived = rf_alltoallv_exchange(&alltoallv);

        if (arrived.length > 0) {
            memcpy(axes->by_axis + turn * axes->point_count, arrived.start, arrived.length);
        }
    }
    rf_alltoallv_release(&alltoallv);
    for (size_t axis = axes->own_axes.first; axis < axes->own_axes.end; axis++) {
        axes->orders[axis] = rf_sort_order_descending(rf_axes_axis(axes, axis), axes->point_count);
    }
}

rf_axes rf_axes_create(const rf_comm *comm, const rf_points *points)
{
    rf_axes axes = {.comm = comm, .point_count = points->count, .own_points = points->own};

    axes.sample_weight = rf_sample_noise_weight(points->summary, 0);
    choose_axes(&axes, points);
    fill_points(&axes, points);
    fill_axes(&axes);
    return axes;
}

void rf_axes_release(rf_axes *axes)
{
    for (size_t axis = 0; axis < axes->axis_count; axis++) {
        free(axes->orders[axis]);
    }
    free(axes->by_point);
    free(axes->by_axis);
    *axes = (rf_axes){0};
}

rf_centres rf_axes_find_centres(const rf_axes *axes, const uint32_t *labels, size_t cluster_count)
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
    rf_comm_allreduce_or(axes->comm, centres.means, cluster_count * width);
    rf_comm_allreduce_or(axes->comm, centres.squares, cluster_count * width);
    return centres;
}

void rf_axes_release_centres(rf_centres *centres)
{
    free(centres->sizes);
    free(centres->means);
    free(centres->squares);
    *centres = (rf_centres){0};
}
