#include "analysis/correction.h"

#include "base/memory.h"

#include <math.h>

/* What the nearest entries below a node add up to. */
typedef struct {
    double inclusive;
    bool has_entry;
    bool has_children;
} node_state;

typedef struct {
    double inclusive;
    double exclusive;
    bool is_in_tree;
} region_overhead;

struct rf_corrector {
    const rf_profile *profile;
    bool *outermost;
    uint32_t *tree_names; /* by region: the region that stands for it in the tree */

    /* All zeros between locations. */
    node_state *nodes;
    region_overhead *regions;
};

/* A throttled timer keeps its old name in call paths. */
static uint32_t *find_tree_names(const rf_regions *regions)
{
    uint32_t *names = rf_allocate_ids(regions->count);

    for (uint32_t region = 0; region < regions->count; region++) {
        rf_span name = rf_span_of(regions->items[region].name);

        if (rf_span_ends_with(name, RF_THROTTLED_SUFFIX)) {
            char *old =
                rf_span_copy((rf_span){name.start, name.length - strlen(RF_THROTTLED_SUFFIX)});

            names[region] = rf_regions_find(regions, old);
            free(old);
        }
        if (names[region] == RF_NONE) {
            names[region] = region;
        }
    }
    return names;
}

rf_corrector *rf_corrector_create(const rf_profile *profile)
{
    rf_corrector *corrector = rf_allocate(1, sizeof *corrector);

    *corrector = (rf_corrector){
        .profile = profile,
        .outermost = rf_tree_outermost(&profile->tree, NULL, profile->regions.count),
        .tree_names = find_tree_names(&profile->regions),
        .nodes = rf_allocate_zeroed(profile->tree.count, sizeof *corrector->nodes),
        .regions = rf_allocate_zeroed(profile->regions.count, sizeof *corrector->regions),
    };
    return corrector;
}

void rf_corrector_destroy(rf_corrector *corrector)
{
    if (corrector) {
        free(corrector->outermost);
        free(corrector->tree_names);
        free(corrector->nodes);
        free(corrector->regions);
        free(corrector);
    }
}

static bool is_correctable(const rf_profile *profile, uint32_t region, const double *cells)
{
    return profile->regions.items[region].additive && !isnan(cells[RF_EXCLUSIVE(0)]);
}

static void set_times(const rf_values *values, double *cells, double inclusive, double exclusive)
{
    cells[RF_INCLUSIVE_OVERHEAD(values)] = cells[RF_INCLUSIVE(0)] - inclusive;
    cells[RF_EXCLUSIVE_OVERHEAD(values)] = cells[RF_EXCLUSIVE(0)] - exclusive;
    cells[RF_INCLUSIVE(0)] = inclusive;
    cells[RF_EXCLUSIVE(0)] = exclusive;
}

/* The corrected time in a node's children; as measured, where the tree does not show them. */
static double time_below(const rf_corrector *self, uint32_t node, const double *cells)
{
    bool hides_children = self->profile->tree_kind == RF_TREE_FLAT || cells[RF_CHILD_CALLS] > 0;

    if (!self->nodes[node].has_children && hides_children) {
        return fmax(cells[RF_INCLUSIVE(0)] - cells[RF_EXCLUSIVE(0)], 0);
    }
    return self->nodes[node].inclusive;
}

static void pass_upwards(rf_corrector *self, uint32_t node, const rf_values *values,
                         const double *cells)
{
    const rf_node *nodes = self->profile->tree.nodes;
    region_overhead *region = &self->regions[self->tree_names[nodes[node].region]];
    uint32_t above = nodes[node].parent;

    region->is_in_tree = true;
    region->exclusive += cells[RF_EXCLUSIVE_OVERHEAD(values)];
    region->inclusive += self->outermost[node] ? cells[RF_INCLUSIVE_OVERHEAD(values)] : 0;
    while (above != RF_NONE && !self->nodes[above].has_entry) {
        above = nodes[above].parent;
    }
    if (above != RF_NONE) {
        self->nodes[above].inclusive += cells[RF_INCLUSIVE(0)];
        self->nodes[above].has_children = true;
    }
}

static rf_corrected correct_tree(rf_corrector *self, rf_values *values, bool is_recorded,
                                 rf_call_cost cost)
{
    rf_corrected total = {0};

    for (size_t entry = 0; entry < values->count; entry++) {
        self->nodes[values->index[entry]].has_entry = true;
    }
    /* Backwards through the pre-order, so children come first. */
    for (size_t entry = values->count; entry-- > 0;) {
        uint32_t node = values->index[entry];
        double *cells = rf_values_cells(values, entry);

        if (is_correctable(self->profile, self->profile->tree.nodes[node].region, cells)) {
            double due =
                is_recorded ? cells[RF_EXCLUSIVE_OVERHEAD(values)] : rf_cost_of(cost, cells);
            double left = cells[RF_EXCLUSIVE(0)] - due;
            double exclusive = fmax(left, 0);

            set_times(values, cells, exclusive + time_below(self, node, cells), exclusive);
            total.removed += cells[RF_EXCLUSIVE_OVERHEAD(values)];
            total.clamped += exclusive - left;
            pass_upwards(self, node, values, cells);
        }
        self->nodes[node] = (node_state){0};
    }
    return total;
}

/* A region loses what its nodes lost. Under an estimated tree, its own row says more. */
static void correct_flat(const rf_corrector *self, rf_values *values, rf_call_cost cost)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t region = values->index[entry];
        region_overhead lost = self->regions[self->tree_names[region]];
        double *cells = rf_values_cells(values, entry);

        if (!is_correctable(self->profile, region, cells)) {
            continue;
        }
        if (!lost.is_in_tree || self->profile->tree_kind == RF_TREE_ESTIMATED) {
            lost.exclusive = fmin(rf_cost_of(cost, cells), cells[RF_EXCLUSIVE(0)]);
            lost.inclusive = fmax(lost.inclusive, lost.exclusive);
        }
        double exclusive = fmax(cells[RF_EXCLUSIVE(0)] - lost.exclusive, 0);

        set_times(values, cells, fmax(cells[RF_INCLUSIVE(0)] - lost.inclusive, exclusive),
                  exclusive);
    }
}

rf_corrected rf_correct_location(rf_corrector *corrector, rf_location *location, rf_call_cost cost)
{
    rf_values_add_overhead(&location->tree);
    rf_values_add_overhead(&location->flat);
    rf_corrected total =
        correct_tree(corrector, &location->tree, location->overhead_is_pending, cost);

    correct_flat(corrector, &location->flat, cost);
    location->overhead_is_pending = false;
    for (size_t entry = 0; entry < location->tree.count; entry++) {
        uint32_t region = corrector->profile->tree.nodes[location->tree.index[entry]].region;

        corrector->regions[corrector->tree_names[region]] = (region_overhead){0};
    }
    return total;
}

static void restore_values(rf_values *values, bool was_applied)
{
    for (size_t entry = 0; values->has_overhead && entry < values->count; entry++) {
        double *cells = rf_values_cells(values, entry);

        if (was_applied) {
            cells[RF_INCLUSIVE(0)] += cells[RF_INCLUSIVE_OVERHEAD(values)];
            cells[RF_EXCLUSIVE(0)] += cells[RF_EXCLUSIVE_OVERHEAD(values)];
        }
        cells[RF_INCLUSIVE_OVERHEAD(values)] = 0;
        cells[RF_EXCLUSIVE_OVERHEAD(values)] = 0;
    }
}

void rf_restore_location(rf_location *location)
{
    restore_values(&location->tree, !location->overhead_is_pending);
    restore_values(&location->flat, !location->overhead_is_pending);
    location->overhead_is_pending = false;
}
