#include "analysis/cluster.h"

#include "analysis/divide.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

static size_t adopt_labels(const rf_axes *axes, const rf_census *census, uint32_t *labels)
{
    rf_map renumbered = {0};

    for (size_t point = 0; point < axes->point_count; point++) {
        uint64_t given = (uint32_t)census->locations[axes->locations[point]].cluster;

        if (rf_map_get(&renumbered, given) == RF_NONE) {
            rf_map_put(&renumbered, given, (uint32_t)renumbered.count);
        }
        labels[point] = rf_map_get(&renumbered, given);
    }
    size_t count = renumbered.count;

    rf_map_release(&renumbered);
    return count;
}

/* The largest first; among equals, the one with the first location. */
static void order_by_size(uint32_t *labels, size_t point_count, size_t cluster_count)
{
    double *keys = rf_allocate_zeroed(cluster_count, sizeof *keys);
    uint32_t *new_labels = rf_allocate_ids(cluster_count);

    for (size_t point = 0; point < point_count; point++) {
        double *key = &keys[labels[point]];

        *key += *key == 0 ? 1 - (double)point / (double)(2 * point_count) : 1;
    }
    uint32_t *order = rf_sort_order_falling(keys, cluster_count);

    for (uint32_t i = 0; i < cluster_count; i++) {
        new_labels[order[i]] = i;
    }
    for (size_t point = 0; point < point_count; point++) {
        labels[point] = new_labels[labels[point]];
    }
    free(order);
    free(new_labels);
    free(keys);
}

/* Collective. The location nearest to each cluster's centre. */
static void choose_representatives(const rf_axes *axes, const uint32_t *labels,
                                   const rf_centres *centres, rf_summary *summary)
{
    double *distances = rf_allocate_zeroed(axes->point_count, sizeof *distances);
    uint32_t *nearest = rf_allocate_ids(summary->cluster_count);

    for (size_t point = axes->own_points.first; point < axes->own_points.end; point++) {
        const double *values = rf_axes_point(axes, point);
        const double *means = centres->means + labels[point] * axes->axis_count;

        for (size_t axis = 0; axis < axes->axis_count; axis++) {
            distances[point] += (values[axis] - means[axis]) * (values[axis] - means[axis]);
        }
    }
    rf_comm_pool(axes->comm, distances, axes->point_count);
    for (uint32_t point = 0; point < axes->point_count; point++) {
        uint32_t *best = &nearest[labels[point]];

        if (*best == RF_NONE || distances[point] < distances[*best]) {
            *best = point;
            summary->clusters[labels[point]].representative = axes->locations[point];
        }
    }
    free(nearest);
    free(distances);
}

/* The regions in which the cluster's mean differs the most from that of all other locations. */
static void choose_features(const rf_axes *axes, const rf_centres *centres, const double *sums,
                            size_t label, rf_cluster *cluster)
{
    size_t region_axes = axes->axis_count - 1;
    double outside = (double)(axes->point_count - cluster->size);
    rf_feature features[RF_MOST_AXES] = {0};
    double differences[RF_MOST_AXES] = {0};

    for (size_t axis = 0; axis < region_axes; axis++) {
        double value = centres->means[label * axes->axis_count + axis];
        double others = (sums[axis] - value * (double)cluster->size) / outside;

        /* What rounding leaves where no other location has the region. */
        others = fabs(others) * outside < 1e-12 * fabs(sums[axis]) ? 0 : others;
        features[axis] = (rf_feature){axes->regions[axis], value, others};
        differences[axis] = fabs(value - others);
    }
    uint32_t *order = rf_sort_order_falling(differences, region_axes);

    for (size_t i = 0; i < RF_MIN(region_axes, RF_MOST_FEATURES); i++) {
        if (i == 0 || differences[order[i]] >= axes->least_difference) {
            cluster->features[cluster->feature_count++] = features[order[i]];
        }
    }
    free(order);
}

/* Collective. */
static void describe_clusters(const rf_axes *axes, const uint32_t *labels, rf_summary *summary)
{
    size_t count = summary->cluster_count;
    rf_centres centres = rf_centres_find(axes, labels, count);
    double sums[RF_MOST_AXES + 1] = {0};

    free(summary->clusters);
    summary->clusters = rf_allocate_zeroed(count, sizeof *summary->clusters);
    for (size_t label = 0; label < count; label++) {
        summary->clusters[label].size = centres.sizes[label];
        for (size_t axis = 0; axis < axes->axis_count; axis++) {
            sums[axis] +=
                centres.means[label * axes->axis_count + axis] * (double)centres.sizes[label];
        }
    }
    for (size_t label = 0; count > 1 && label < count; label++) {
        choose_features(axes, &centres, sums, label, &summary->clusters[label]);
    }
    choose_representatives(axes, labels, &centres, summary);
    rf_centres_release(&centres);
}

static void store_labels(const rf_axes *axes, const uint32_t *labels, rf_summary *summary)
{
    rf_location_facts *all = summary->census.locations;
    rf_profile *profile = &summary->profile;

    for (size_t i = 0; i < summary->census.count; i++) {
        all[i].cluster = RF_NO_CLUSTER;
    }
    for (size_t point = 0; point < axes->point_count; point++) {
        all[axes->locations[point]].cluster = (int32_t)labels[point];
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        profile->locations[i].facts.cluster = all[profile->first_location + i].cluster;
    }
    profile->is_clustered = true;
}

void rf_cluster_locations(const rf_context *context, rf_summary *summary, size_t wanted)
{
    rf_axes axes = rf_axes_create(context->comm, summary);
    uint32_t *labels = rf_allocate_ids(axes.point_count);

    if (wanted == 0 && summary->profile.is_clustered) {
        summary->cluster_count = adopt_labels(&axes, &summary->census, labels);
    } else {
        summary->cluster_count = rf_divide(&axes, wanted, labels);
    }
    if (wanted > 1 && summary->cluster_count < wanted) {
        rf_warn(context->log, "made %zu cluster%s, not %zu: no more locations differ",
                summary->cluster_count, rf_plural(summary->cluster_count), wanted);
    }
    order_by_size(labels, axes.point_count, summary->cluster_count);
    describe_clusters(&axes, labels, summary);
    store_labels(&axes, labels, summary);
    free(labels);
    rf_axes_release(&axes);
}
