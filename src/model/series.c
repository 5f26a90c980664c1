#include "model/series.h"

#include "base/memory.h"

#include <math.h>

void rf_series_release(rf_series *series)
{
    for (size_t i = 0; i < series->run_count; i++) {
        free(series->runs[i].regions);
        free(series->runs[i].nodes);
    }
    free(series->runs);
    rf_regions_release(&series->regions);
    rf_tree_release(&series->tree);
    rf_strings_release(&series->strings);
    *series = (rf_series){0};
}

static rf_means *allocate_absent(size_t count)
{
    rf_means *means = rf_allocate(count, sizeof *means);

    for (size_t i = 0; i < count; i++) {
        means[i] = (rf_means){NAN, NAN};
    }
    return means;
}

static rf_means *take_means(const rf_statistics *statistics, size_t metric, const uint32_t *ids,
                            size_t count, size_t union_count)
{
    rf_means *means = allocate_absent(union_count);

    for (size_t row = 0; row < count; row++) {
        if (rf_exclusive_of(statistics, row, metric)->max_location >= 0) {
            means[ids[row]] = (rf_means){rf_inclusive_of(statistics, row, metric)->mean_all,
                                         rf_exclusive_of(statistics, row, metric)->mean_all};
        }
    }
    return means;
}

/* Returns each node's id in `into`. */
static uint32_t *graft(const rf_tree *tree, const uint32_t *region_ids, rf_tree *into)
{
    uint32_t *ids = rf_allocate_ids(tree->count);

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        ids[node] = rf_tree_child(into, parent == RF_NONE ? RF_NONE : ids[parent],
                                  region_ids[tree->nodes[node].region]);
    }
    return ids;
}

void rf_series_add(rf_series *series, const rf_summary *summary, size_t metric, const char *name,
                   double parameter)
{
    const rf_profile *profile = &summary->profile;
    uint32_t *region_ids = rf_regions_import_all(&series->regions, &profile->regions);
    rf_series_run run = {
        .name = rf_strings_keep_text(&series->strings, name),
        .ranks = summary->census.rank_count,
        .parameter = parameter,
        .elapsed = summary->census.elapsed,
    };

    for (size_t region = 0; region < profile->regions.count; region++) {
        if (profile->regions.items[region].additive) {
            run.total += rf_exclusive_of(&summary->regions, region, metric)->mean_all;
        }
    }
    uint32_t *node_ids = graft(&profile->tree, region_ids, &series->tree);

    run.region_count = series->regions.count;
    run.node_count = series->tree.count;
    run.regions =
        take_means(&summary->regions, metric, region_ids, profile->regions.count, run.region_count);
    run.nodes = take_means(&summary->tree, metric, node_ids, profile->tree.count, run.node_count);
    free(region_ids);
    free(node_ids);

    series->metric = rf_strings_keep_text(&series->strings, profile->metrics.items[metric].name);
    series->unit = rf_strings_keep_text(&series->strings, profile->metrics.items[metric].unit);
    series->has_flat_run |= profile->tree_kind == RF_TREE_FLAT;
    series->has_estimated_run |= profile->tree_kind == RF_TREE_ESTIMATED;
    series->has_partial_run |= !summary->complete;
    series->runs = rf_reallocate(series->runs, series->run_count + 1, sizeof run);
    series->runs[series->run_count++] = run;
}

static void renumber(rf_means **means, size_t *count, const uint32_t *new_ids, size_t new_count)
{
    rf_means *moved = allocate_absent(new_count);

    for (size_t i = 0; i < *count; i++) {
        moved[new_ids[i]] = (*means)[i];
    }
    free(*means);
    *means = moved;
    *count = new_count;
}

void rf_series_finish(rf_series *series)
{
    uint32_t *region_ids = rf_regions_sort(&series->regions, NULL);
    uint32_t *node_ids = rf_allocate_ids(series->tree.count);
    rf_tree sorted = rf_tree_select(&series->tree, NULL, region_ids, node_ids);

    for (size_t i = 0; i < series->run_count; i++) {
        rf_series_run *run = &series->runs[i];

        renumber(&run->regions, &run->region_count, region_ids, series->regions.count);
        renumber(&run->nodes, &run->node_count, node_ids, sorted.count);
    }
    rf_tree_release(&series->tree);
    series->tree = sorted;
    free(region_ids);
    free(node_ids);
}
