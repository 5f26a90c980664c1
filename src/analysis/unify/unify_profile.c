#include "analysis/unify/unify_profile.h"

#include "analysis/unify/common_metadata.h"
#include "analysis/unify/redistribute.h"
#include "analysis/unify/unify.h"
#include "base/memory.h"
#include "model/main_metric.h"
#include "model/rank_timeline.h"

#include <math.h>

/* Analyses work on the first metric. `ids`, of which there are `count`, follow the move. */
static void put_main_metric_first(const rf_comm *comm, rf_profile *profile, uint32_t *ids,
                                  size_t count)
{
    uint32_t main_metric = rf_main_metric(&profile->metrics, &profile->metadata);
    rf_metrics ordered = {0};

    rf_comm_broadcast(comm, 0, &main_metric, sizeof main_metric);
    if (main_metric == 0) {
        return;
    }
    rf_metrics_import(&ordered, &profile->metrics.items[main_metric]);
    for (size_t id = 0; id < profile->metrics.count; id++) {
        rf_metrics_import(&ordered, &profile->metrics.items[id]);
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = ids[i] == main_metric ? 0 : ids[i] + (ids[i] < main_metric);
    }
    rf_metrics_release(&profile->metrics);
    profile->metrics = ordered;
}

static void unify_metrics(const rf_comm *comm, rf_profile *profile)
{
    size_t own_count = profile->metrics.count;
    uint32_t *new_ids = rf_unify_metrics(comm, &profile->metrics);

    put_main_metric_first(comm, profile, new_ids, own_count);
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        for (size_t metric = 0; metric < location->metric_count; metric++) {
            location->metrics[metric] = new_ids[location->metrics[metric]];
        }
        rf_values_place_metrics(&location->flat, location->metrics, profile->metrics.count);
        rf_values_place_metrics(&location->tree, location->metrics, profile->metrics.count);
    }
    free(new_ids);
}

/* Where no call paths were measured, each region is a root. */
static void plant_roots(rf_profile *profile, rf_location *location)
{
    const rf_values *flat = &location->flat;

    if (flat->has_overhead) {
        rf_values_add_overhead(&location->tree);
    }
    rf_values_reserve(&location->tree, flat->count);
    for (size_t entry = 0; entry < flat->count; entry++) {
        uint32_t root = rf_tree_child(&profile->tree, RF_NONE, flat->index[entry]);

        memcpy(rf_values_add(&location->tree, root), rf_values_cells(flat, entry),
               rf_values_width(flat) * sizeof(double));
    }
}

static void mark_nodes_of_waits(const rf_waits *waits, bool *needed)
{
    for (size_t i = 0; i < waits->count; i++) {
        needed[waits->items[i].node] = true;
        if (waits->items[i].cause.node != RF_NONE) {
            needed[waits->items[i].cause.node] = true;
        }
    }
}

static bool *find_needed_nodes(const rf_profile *profile)
{
    const rf_tree *tree = &profile->tree;
    bool *needed = rf_allocate_zeroed(tree->count, sizeof *needed);

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_values *values = &profile->locations[i].tree;

        for (size_t entry = 0; entry < values->count; entry++) {
            needed[values->index[entry]] = true;
        }
        mark_nodes_of_waits(&profile->locations[i].waits, needed);
    }
    rf_rank_tables_mark_nodes(&profile->by_rank, needed);
    rf_tree_mark_ancestors(tree, needed);
    return needed;
}

static uint32_t *unify_used_regions(const rf_comm *comm, rf_profile *profile, const bool *needed)
{
    size_t own_count = profile->regions.count;
    uint32_t *new_ids = rf_unify_regions(comm, &profile->regions);
    uint64_t *uses = rf_allocate_zeroed(profile->regions.count, sizeof *uses);

    for (size_t node = 0; node < profile->tree.count; node++) {
        uses[new_ids[profile->tree.nodes[node].region]] += needed[node];
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_values *flat = &profile->locations[i].flat;

        for (size_t entry = 0; entry < flat->count; entry++) {
            uses[new_ids[flat->index[entry]]]++;
        }
    }
    rf_comm_sum(comm, uses, profile->regions.count);

    uint32_t *kept_ids = rf_regions_sort(&profile->regions, uses);
    for (size_t id = 0; id < own_count; id++) {
        new_ids[id] = kept_ids[new_ids[id]];
    }
    free(kept_ids);
    free(uses);
    return new_ids;
}

/* Flattening added up a region's call paths, which is right only for a sum. */
static void aggregate_paths(const rf_profile *profile, rf_location *location, size_t cell,
                            rf_aggregation aggregation)
{
    const rf_values *tree = &location->tree;
    const rf_values *flat = &location->flat;
    rf_aggregate *aggregates = rf_allocate_zeroed(flat->count, sizeof *aggregates);

    for (size_t entry = 0; entry < tree->count; entry++) {
        uint32_t region = profile->tree.nodes[tree->index[entry]].region;
        double value = rf_values_cells(tree, entry)[cell];

        if (!isnan(value)) {
            rf_aggregate_add(&aggregates[rf_values_count_below(flat, region)], aggregation, value);
        }
    }
    for (size_t entry = 0; entry < flat->count; entry++) {
        rf_values_cells(flat, entry)[cell] = rf_aggregate_value(aggregates[entry], aggregation);
    }
    free(aggregates);
}

/* Flat values are derived only now, when the order of their sums no longer depends on local ids. */
static void renumber_values(rf_profile *profile, const uint32_t *new_regions,
                            const uint32_t *new_nodes)
{
    bool *outermost = rf_tree_outermost(&profile->tree, NULL, profile->regions.count);
    rf_values_sorter sorter = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];
        bool has_flat_rows = location->flat.count > 0;

        rf_values_sort(&location->tree, new_nodes, profile->tree.count, &sorter);
        rf_waits_sort(&location->waits, new_nodes);
        if (!has_flat_rows) {
            rf_values_flatten(&location->tree, &profile->tree, outermost, &location->flat);
        }
        rf_values_sort(&location->flat, has_flat_rows ? new_regions : NULL, profile->regions.count,
                       &sorter);
        for (size_t metric = 0; !has_flat_rows && metric < profile->metrics.count; metric++) {
            rf_aggregation aggregation = profile->metrics.items[metric].aggregation;

            if (aggregation != RF_AGGREGATION_SUM) {
                aggregate_paths(profile, location, RF_INCLUSIVE(metric), aggregation);
                aggregate_paths(profile, location, RF_EXCLUSIVE(metric), aggregation);
            }
        }
    }
    rf_values_sorter_release(&sorter);
    free(outermost);
}

static void renumber_timeline(rf_timeline *timeline, const uint32_t *new_regions)
{
    for (size_t i = 0; i < timeline->region_count; i++) {
        if (timeline->regions[i] != RF_NONE) {
            timeline->regions[i] = new_regions[timeline->regions[i]];
        }
    }
    rf_rank_timeline_renumber(timeline->by_rank, new_regions);
}

static void renumber_gains(rf_gains *gains, const uint32_t *new_regions)
{
    for (size_t i = 0; i < gains->count; i++) {
        uint32_t *region = &gains->items[i].remedy.region;

        *region = *region == RF_NONE ? RF_NONE : new_regions[*region];
    }
}

void rf_unify_profile_tree(const rf_comm *comm, rf_profile *profile)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        if (profile->locations[i].tree.count == 0) {
            plant_roots(profile, &profile->locations[i]);
        }
    }
    bool *needed = find_needed_nodes(profile);
    uint32_t *new_regions = unify_used_regions(comm, profile, needed);
    uint32_t *new_nodes = rf_unify_tree(comm, &profile->tree, needed, new_regions);

    renumber_values(profile, new_regions, new_nodes);
    rf_rank_tables_renumber(&profile->by_rank, new_nodes);
    renumber_timeline(&profile->trace_stats.timeline, new_regions);
    renumber_gains(&profile->trace_stats.gains, new_regions);
    free(needed);
    free(new_regions);
    free(new_nodes);
}

static void unify_flags(const rf_comm *comm, rf_profile *profile)
{
    int64_t flags[] = {profile->tree_kind, profile->has_messages};

    rf_comm_max(comm, flags, RF_COUNT_OF(flags));
    profile->tree_kind = (rf_tree_kind)flags[0];
    profile->has_messages = flags[1];
}

static void pack_samples(const void *samples, rf_buffer *out)
{
    rf_table_pack_rows(samples, out);
}

static void merge_samples(void *samples, rf_span packed)
{
    rf_samples_merge(samples, packed);
}

static void gather_samples(const rf_comm *comm, rf_table *samples)
{
    rf_samples_sort(samples);
    rf_comm_tree_reduce(comm, samples, pack_samples, merge_samples);
    if (!rf_comm_is_root(comm)) {
        rf_table_release(samples);
    }
}

static void settle_times(const rf_profile *profile, rf_location *location)
{
    rf_location_facts *facts = &location->facts;

    if (!rf_metrics_have_time(&profile->metrics) || !isnan(facts->unattributed)) {
        return;
    }
    double covered = rf_location_total(location, &profile->regions, RF_EXCLUSIVE(0));

    if (isnan(facts->elapsed) && location->flat.count > 0) {
        facts->elapsed = covered;
    }
    facts->unattributed = facts->elapsed - covered;
    if (facts->unattributed < 1e-12 * facts->elapsed) {
        facts->unattributed = 0; /* only rounding */
    }
}

bool rf_unify_profile(const rf_comm *comm, rf_profile *profile, rf_error *error)
{
    unify_metrics(comm, profile);
    rf_unify_profile_tree(comm, profile);
    unify_flags(comm, profile);
    rf_unify_inputs(comm, &profile->inputs);
    gather_samples(comm, &profile->samples);
    rf_redistribute_messages(comm, &profile->messages);
    if (!rf_redistribute_locations(comm, profile, error)) {
        return false;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        settle_times(profile, &profile->locations[i]);
    }
    rf_common_metadata_extract(comm, profile);
    return true;
}
