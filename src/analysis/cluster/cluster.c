#include "analysis/cluster/cluster.h"

#include "analysis/cluster/bisect.h"
#include "analysis/stats/sample_noise.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* One cluster's extra work is the others' waiting, and is to be named before it. */
#define WEIGHT_OF_WAITING 0.5

/* The first summaries clustered locations, and so may have put a rank into several clusters. */
static bool have_labels(const rf_points *points)
{
    const rf_location_facts *all = points->summary->location_table.locations;

    for (const rf_partition *point = points->locations; point < points->locations + points->count;
         point++) {
        for (size_t i = point->first; i < point->end; i++) {
            if (all[i].cluster != all[point->first].cluster) {
                return false;
            }
        }
    }
    return points->summary->profile.is_clustered;
}

static size_t adopt_labels(const rf_points *points, uint32_t *labels)
{
    const rf_location_facts *all = points->summary->location_table.locations;
    rf_map renumbered = {0};

    for (size_t point = 0; point < points->count; point++) {
        uint64_t given = (uint32_t)all[points->locations[point].first].cluster;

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
    uint32_t *order = rf_sort_order_descending(keys, cluster_count);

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

/* Collective. The point nearest to each cluster's centre. */
static void choose_representatives(const rf_axes *axes, const rf_points *points,
                                   const uint32_t *labels, const rf_centres *centres,
                                   rf_summary *summary)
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
    rf_comm_allreduce_or(axes->comm, distances, axes->point_count);
    for (uint32_t point = 0; point < axes->point_count; point++) {
        uint32_t *best = &nearest[labels[point]];

        if (*best == RF_NONE || distances[point] < distances[*best]) {
            *best = point;
            summary->clusters[labels[point]].representative = points->locations[point].first;
        }
    }
    free(nearest);
    free(distances);
}

/* The regions in which the cluster's mean differs the most from that of all other points. */
static void choose_features(const rf_axes *axes, const rf_points *points, const rf_centres *centres,
                            const double *sums, size_t label, rf_cluster *cluster)
{
    size_t region_axes = axes->region_axis_count;
    double outside = (double)(axes->point_count - cluster->size);
    rf_feature features[RF_MAX_AXES] = {0};
    double weights[RF_MAX_AXES] = {0};

    for (size_t axis = 0; axis < region_axes; axis++) {
        double value = centres->means[label * axes->axis_count + axis];
        double others = (sums[axis] - value * (double)cluster->size) / outside;

        /* What rounding leaves where no other point has the region. */
        others = fabs(others) * outside < 1e-12 * fabs(sums[axis]) ? 0 : others;
        features[axis] =
            (rf_feature){axes->items[axis].region, value, others, axes->items[axis].kind};
        bool is_work = points->classes[features[axis].region].activity == RF_ACTIVITY_USEFUL;

        weights[axis] = fabs(value - others) * (is_work ? 1 : WEIGHT_OF_WAITING);
    }
    uint32_t *order = rf_sort_order_descending(weights, region_axes);

    for (size_t i = 0; i < region_axes && cluster->feature_count < RF_MAX_FEATURES; i++) {
        rf_feature feature = features[order[i]];
        bool is_real = rf_sample_noise_is_exceeded(fmax(feature.value, feature.others),
                                                   fmin(feature.value, feature.others), 1,
                                                   axes->sample_weight);

        if (i == 0 || (is_real && fabs(feature.value - feature.others) >=
                                      axes->items[order[i]].min_difference)) {
            cluster->features[cluster->feature_count++] = feature;
        }
    }
    free(order);
}

/* Collective. */
static void describe_clusters(const rf_axes *axes, const rf_points *points, const uint32_t *labels,
                              rf_summary *summary)
{
    size_t count = summary->cluster_count;
    rf_centres centres = rf_axes_find_centres(axes, labels, count);
    double sums[RF_MAX_AXES] = {0};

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
        choose_features(axes, points, &centres, sums, label, &summary->clusters[label]);
    }
    choose_representatives(axes, points, labels, &centres, summary);
    rf_axes_release_centres(&centres);
}

static void store_labels(const rf_points *points, const uint32_t *labels, rf_summary *summary)
{
    rf_location_facts *all = summary->location_table.locations;
    rf_profile *profile = &summary->profile;

    for (size_t i = 0; i < summary->location_table.count; i++) {
        all[i].cluster = RF_NO_CLUSTER;
    }
    for (size_t point = 0; point < points->count; point++) {
        for (size_t i = points->locations[point].first; i < points->locations[point].end; i++) {
            all[i].cluster = (int32_t)labels[point];
        }
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        profile->locations[i].facts.cluster = all[profile->first_location + i].cluster;
    }
    profile->is_clustered = true;
}

void rf_cluster_locations(const rf_context *context, rf_summary *summary, size_t wanted)
{
    rf_points points = rf_points_create(context->comm, summary);
    rf_axes axes = rf_axes_create(context->comm, &points);
    uint32_t *labels = rf_allocate_ids(axes.point_count);

    if (wanted == 0 && have_labels(&points)) {
        summary->cluster_count = adopt_labels(&points, labels);
    } else {
        summary->cluster_count = rf_divide(&axes, wanted, labels);
    }
    if (wanted > 1 && summary->cluster_count < wanted) {
        rf_warn(context->log, "made %zu cluster%s, not %zu: no more %ss differ",
                summary->cluster_count, rf_plural(summary->cluster_count), wanted,
                rf_location_table_compares_threads(&summary->location_table) ? "thread" : "rank");
    }
    order_by_size(labels, axes.point_count, summary->cluster_count);
    describe_clusters(&axes, &points, labels, summary);
    store_labels(&points, labels, summary);
    free(labels);
    rf_axes_release(&axes);
    rf_points_release(&points);
}
