#include "analysis/select/reshape.h"

#include "analysis/activity/activity.h"
#include "analysis/select/moves.h"
#include "base/memory.h"
#include "model/throttling.h"

#include <assert.h>

/* By the location's own cells, which follow the profile's metrics only once it is unified. */
static rf_aggregation *aggregations_of(const rf_profile *profile, const rf_location *location,
                                       bool is_unified)
{
    size_t count = location->tree.metric_count;
    rf_aggregation *aggregations = rf_allocate(count, sizeof *aggregations);

    for (size_t i = 0; i < count; i++) {
        aggregations[i] = profile->metrics.items[is_unified ? i : location->metrics[i]].aggregation;
    }
    return aggregations;
}

static void move_rank_tables(rf_profile *profile, const rf_move *moves)
{
    uint32_t *targets = rf_allocate_ids(profile->tree.count);

    for (size_t node = 0; node < profile->tree.count; node++) {
        targets[node] = moves[node].target;
    }
    rf_rank_tables_renumber(&profile->by_rank, targets);
    free(targets);
}

/* Takes over `tree`. `moves` is by the old tree's nodes. */
static void replace_tree(rf_profile *profile, bool is_unified, rf_tree tree, const rf_move *moves)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];
        rf_aggregation *aggregations = aggregations_of(profile, location, is_unified);

        rf_moves_apply_to_values(moves, aggregations, &location->tree);
        rf_moves_apply_to_waits(moves, &location->waits);
        free(aggregations);
    }
    move_rank_tables(profile, moves);
    rf_tree_release(&profile->tree);
    profile->tree = tree;
    profile->is_clustered = false;
    profile->trace_stats.gains.count = 0;
}

/* Releases `before`. Below a new root, code may be in a parallel region that is not shown. */
static bool keeps_activities(const rf_profile *profile, rf_activities before, const rf_move *moves,
                             size_t count, bool has_new_roots)
{
    rf_activities after = rf_activities_of(profile);
    bool keeps = true;

    for (size_t node = 0; keeps && node < count; node++) {
        if (moves[node].target != RF_NONE) {
            rf_region_class old = before.nodes[node];
            rf_region_class new = after.nodes[moves[node].target];

            keeps = old.activity == new.activity &&
                    (has_new_roots ||
                     (old.is_openmp == new.is_openmp &&old.spans_thread == new.spans_thread));
        }
    }
    rf_activities_release(&before);
    rf_activities_release(&after);
    return keeps;
}

/* Where the callees of an old node go. */
typedef struct {
    bool is_inside;  /* at or below a new root */
    bool is_folded;  /* at or below a folded region */
    uint32_t parent; /* the nearest new node, or RF_NONE */
    uint32_t holder; /* the nearest that is additive */
} place;

typedef struct {
    rf_profile *profile;
    rf_reshape_marks marks;
    uint32_t *flat_regions; /* by region: the one that stands for it in the flat values */
    uint32_t excluded;      /* the region RF_EXCLUDED_REGION */
    rf_tree tree;
} pruner;

/* TAU's paths name a throttled timer without the suffix that tells that it was. */
static uint32_t *find_flat_regions(const rf_regions *regions)
{
    uint32_t *path_names = rf_throttling_path_names(regions);
    uint32_t *flat_regions = rf_allocate_ids(regions->count);

    for (uint32_t region = 0; region < regions->count; region++) {
        flat_regions[region] = region;
    }
    for (uint32_t region = 0; region < regions->count; region++) {
        if (path_names[region] != region) {
            flat_regions[path_names[region]] = region;
        }
    }
    free(path_names);
    return flat_regions;
}

static bool is_marked(const pruner *self, const bool *marks, uint32_t region)
{
    return marks && (marks[region] || marks[self->flat_regions[region]]);
}

/* Values that repeat others, such as TAU's samples, are never added to those. */
static uint32_t heir_of(pruner *self, place above, uint32_t region)
{
    if (!self->profile->regions.items[region].additive) {
        return above.parent != above.holder ? above.parent : RF_NONE;
    }
    return above.holder != RF_NONE ? above.holder
                                   : rf_tree_child(&self->tree, RF_NONE, self->excluded);
}

/* `at` starts as the place of the node's parent, and ends as its own. */
static rf_move move_of(pruner *self, uint32_t region, place *at)
{
    at->is_inside |= is_marked(self, self->marks.roots, region);
    if (!at->is_inside) {
        return (rf_move){RF_NONE};
    }
    if (at->is_folded) {
        return (rf_move){heir_of(self, *at, region), RF_MOVE_INTO_FOLD};
    }
    at->is_folded = is_marked(self, self->marks.folded, region);
    if (is_marked(self, self->marks.dropped, region)) {
        return (rf_move){heir_of(self, *at, region), RF_MOVE_TO_CALLER, at->is_folded};
    }
    at->parent = rf_tree_child(&self->tree, at->parent, self->flat_regions[region]);
    at->holder = self->profile->regions.items[region].additive ? at->parent : at->holder;
    return (rf_move){at->parent, RF_MOVE_WHOLE, at->is_folded};
}

/* The timeline has no call paths, so only regions that neither give nor get time keep their rows.
 */
static void prune_timeline(const pruner *self, const rf_move *moves, size_t count)
{
    rf_profile *profile = self->profile;
    uint32_t *new_regions =
        rf_duplicate(self->flat_regions, profile->regions.count, sizeof *new_regions);

    for (size_t node = 0; node < count; node++) {
        if (moves[node].kind != RF_MOVE_WHOLE && moves[node].target != RF_NONE) {
            assert(moves[node].target < self->tree.count);
            new_regions[profile->tree.nodes[node].region] = RF_NONE;
            new_regions[self->tree.nodes[moves[node].target].region] = RF_NONE;
        }
    }
    if (self->marks.roots) {
        rf_timeline_release(&profile->trace_stats.timeline);
    }
    rf_moves_apply_to_timeline(new_regions, &profile->trace_stats.timeline);
    free(new_regions);
}

bool rf_reshape_prune(rf_profile *profile, rf_reshape_marks marks)
{
    size_t count = profile->tree.count;
    pruner self = {profile, marks};
    rf_activities before = rf_activities_of(profile);
    rf_move *moves = rf_allocate(count, sizeof *moves);
    place *places = rf_allocate(count, sizeof *places);

    self.excluded = rf_regions_add(&profile->regions, rf_span_of(RF_EXCLUDED_REGION));
    self.flat_regions = find_flat_regions(&profile->regions);
    for (size_t i = 0; i < count; i++) {
        rf_node node = profile->tree.nodes[i];

        places[i] = node.parent == RF_NONE ? (place){!marks.roots, false, RF_NONE, RF_NONE}
                                           : places[node.parent];
        moves[i] = move_of(&self, node.region, &places[i]);
    }
    prune_timeline(&self, moves, count);
    replace_tree(profile, true, self.tree, moves);
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_values_release(&profile->locations[i].flat);
    }
    bool keeps = keeps_activities(profile, before, moves, count, marks.roots != NULL);

    free(self.flat_regions);
    free(moves);
    free(places);
    return keeps;
}

/* By node: whether only the new names make it a recursive call. The caller frees the marks. */
static bool *find_new_recursions(const rf_profile *profile, const uint32_t *new_ids, size_t count)
{
    const rf_tree *tree = &profile->tree;
    rf_tree sorted = {rf_duplicate(tree->nodes, tree->count, sizeof(rf_node)), tree->count};
    uint32_t *sorted_ids = rf_tree_sort(&sorted);
    bool *was_outermost = rf_tree_outermost(&sorted, NULL, profile->regions.count);
    bool *is_outermost = rf_tree_outermost(&sorted, new_ids, count);
    bool *marks = rf_allocate(tree->count, sizeof *marks);

    for (size_t node = 0; node < tree->count; node++) {
        marks[node] = was_outermost[sorted_ids[node]] && !is_outermost[sorted_ids[node]];
    }
    rf_tree_release(&sorted);
    free(sorted_ids);
    free(was_outermost);
    free(is_outermost);
    return marks;
}

/* A region's inclusive values count only its outermost calls. */
static void subtract_recursion(const rf_aggregation *aggregations, const rf_values *tree,
                               size_t entry, const rf_values *flat, uint32_t region)
{
    const double *inner = rf_values_cells(tree, entry);
    double *cells = rf_values_find(flat, region);
    size_t pairs = flat->metric_count + (flat->has_overhead && tree->has_overhead);

    for (size_t metric = 0; cells && metric < pairs; metric++) {
        if (metric == flat->metric_count || aggregations[metric] == RF_AGGREGATION_SUM) {
            cells[RF_INCLUSIVE(metric)] -= inner[RF_INCLUSIVE(metric)];
        }
    }
}

/* Flat values stay as they were measured, since a tree may be only an estimate. */
static void rename_flat_values(rf_profile *profile, bool is_unified, const uint32_t *new_ids,
                               size_t count)
{
    bool *is_recursive = find_new_recursions(profile, new_ids, count);
    rf_move *moves = rf_allocate(profile->regions.count, sizeof *moves);
    rf_values_sorter sorter = {0};

    for (size_t region = 0; region < profile->regions.count; region++) {
        moves[region] = (rf_move){new_ids[region]};
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];
        rf_aggregation *aggregations = aggregations_of(profile, location, is_unified);

        rf_moves_apply_to_values(moves, aggregations, &location->flat);
        rf_values_sort(&location->flat, NULL, count, &sorter);
        for (size_t entry = 0; entry < location->tree.count; entry++) {
            uint32_t node = location->tree.index[entry];

            if (is_recursive[node]) {
                subtract_recursion(aggregations, &location->tree, entry, &location->flat,
                                   new_ids[profile->tree.nodes[node].region]);
            }
        }
        free(aggregations);
    }
    rf_values_sorter_release(&sorter);
    free(moves);
    free(is_recursive);
}

/* A merged region keeps no row, since some of its parts may lie in that of all the others. */
static void rename_timeline(rf_profile *profile, const uint32_t *new_ids, size_t count)
{
    uint32_t *parts = rf_allocate_zeroed(count, sizeof *parts);
    uint32_t *new_regions = rf_allocate_ids(profile->regions.count);

    for (size_t region = 0; region < profile->regions.count; region++) {
        parts[new_ids[region]]++;
    }
    for (size_t region = 0; region < profile->regions.count; region++) {
        new_regions[region] = parts[new_ids[region]] == 1 ? new_ids[region] : RF_NONE;
    }
    rf_moves_apply_to_timeline(new_regions, &profile->trace_stats.timeline);
    free(parts);
    free(new_regions);
}

bool rf_reshape_rename(rf_profile *profile, bool is_unified, rf_regions *renamed,
                       const uint32_t *new_ids)
{
    size_t count = profile->tree.count;
    rf_activities before = rf_activities_of(profile);
    rf_move *moves = rf_allocate(count, sizeof *moves);
    rf_tree tree = {0};

    for (size_t i = 0; i < count; i++) {
        rf_node node = profile->tree.nodes[i];
        uint32_t parent = node.parent == RF_NONE ? RF_NONE : moves[node.parent].target;

        moves[i] = (rf_move){rf_tree_child(&tree, parent, new_ids[node.region])};
    }
    rename_flat_values(profile, is_unified, new_ids, renamed->count);
    rename_timeline(profile, new_ids, renamed->count);
    replace_tree(profile, is_unified, tree, moves);
    rf_regions_release(&profile->regions);
    profile->regions = *renamed;
    *renamed = (rf_regions){0};
    bool keeps = keeps_activities(profile, before, moves, count, false);

    free(moves);
    return keeps;
}
