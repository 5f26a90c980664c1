#include "analysis/overhead/correction.h"

#include "base/memory.h"
#include "model/throttling.h"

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
    double throttled;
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

static rf_corrected take(double due, const double *cells)
{
    double left = cells[RF_EXCLUSIVE(0)] - due;

    return (rf_corrected){fmin(due, cells[RF_EXCLUSIVE(0)]), fmax(-left, 0)};
}

/*
 * A caller may have made more uncounted calls than its other paths suggest, or have no other path.
 * So it has at least as many as would fill its time at their greatest cost.
 */
rf_corrected rf_correction_of(rf_call_cost cost, const double *cells, double uncounted)
{
    rf_corrected amount = take(rf_correction_cost_of(cost, cells), cells);

    if (cost.throttled > 0 && !isnan(uncounted)) {
        double left = cells[RF_EXCLUSIVE(0)] - amount.removed;
        double calls = fmax(uncounted, left / (RF_MAX_THROTTLED_SHARE * cost.full));

        amount.throttled = fmin(calls * cost.throttled, left);
        amount.removed += amount.throttled;
    }
    return amount;
}

rf_corrector *rf_correction_create(const rf_profile *profile)
{
    rf_corrector *corrector = rf_allocate(1, sizeof *corrector);

    *corrector = (rf_corrector){
        .profile = profile,
        .outermost = rf_tree_outermost(&profile->tree, NULL, profile->regions.count),
        .tree_names = rf_throttling_path_names(&profile->regions),
        .nodes = rf_allocate_zeroed(profile->tree.count, sizeof *corrector->nodes),
        .regions = rf_allocate_zeroed(profile->regions.count, sizeof *corrector->regions),
    };
    return corrector;
}

void rf_correction_destroy(rf_corrector *corrector)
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
                                 rf_call_cost cost, const double *uncounted)
{
    rf_corrected total = {0};

    for (size_t entry = 0; entry < values->count; entry++) {
        self->nodes[values->index[entry]].has_entry = true;
    }
    /* Backwards through the pre-order, so children come first. */
    for (size_t entry = values->count; entry-- > 0;) {
        uint32_t node = values->index[entry];
        double *cells = rf_values_cells(values, entry);
        uint32_t region = self->profile->tree.nodes[node].region;

        if (is_correctable(self->profile, region, cells)) {
            rf_corrected amount =
                is_recorded ? take(cells[RF_EXCLUSIVE_OVERHEAD(values)], cells)
                            : rf_correction_of(cost, cells, uncounted ? uncounted[entry] : NAN);
            double exclusive = fmax(cells[RF_EXCLUSIVE(0)] - amount.removed, 0);

            set_times(values, cells, exclusive + time_below(self, node, cells), exclusive);
            total.removed += cells[RF_EXCLUSIVE_OVERHEAD(values)];
            total.clamped += amount.clamped;
            total.throttled += amount.throttled;
            self->regions[self->tree_names[region]].throttled += amount.throttled;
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
            lost.exclusive =
                fmin(rf_correction_cost_of(cost, cells) + lost.throttled, cells[RF_EXCLUSIVE(0)]);
            lost.inclusive = fmax(lost.inclusive, lost.exclusive);
        }
        double exclusive = fmax(cells[RF_EXCLUSIVE(0)] - lost.exclusive, 0);

        set_times(values, cells, fmax(cells[RF_INCLUSIVE(0)] - lost.inclusive, exclusive),
                  exclusive);
    }
}

rf_corrected rf_correction_apply(rf_corrector *corrector, rf_location *location, rf_call_cost cost,
                                 const double *uncounted)
{
    rf_values_add_overhead(&location->tree);
    rf_values_add_overhead(&location->flat);
    rf_corrected total =
        correct_tree(corrector, &location->tree, location->overhead_is_pending, cost, uncounted);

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

void rf_correction_undo(rf_location *location)
{
    restore_values(&location->tree, !location->overhead_is_pending);
    restore_values(&location->flat, !location->overhead_is_pending);
    location->overhead_is_pending = false;
}
