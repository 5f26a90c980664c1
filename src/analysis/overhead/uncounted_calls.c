/*
 * A region is taken to call throttled timers equally often on all its call paths. The path with the
 * most such calls for each of its own ran before they were throttled; the others lack the rest.
 */
#include "analysis/overhead/uncounted_calls.h"

#include "base/memory.h"
#include "model/throttling.h"

#include <math.h>

/* In a flat profile, a caller needs a hundredth as many child calls as a throttled timer had. */
enum { FLAT_CALLER_ONE_IN = 100 };

typedef struct {
    bool is_stopped;
    double rate; /* throttled calls below it, for each of its own */
} region_state;

typedef struct {
    const rf_profile *profile;
    uint32_t *names;

    /* All zeros between locations. */
    region_state *regions;
    double *below; /* by node: calls of throttled timers that no measured region encloses */
} estimator;

static region_state *region_of(const estimator *self, uint32_t node)
{
    return &self->regions[self->names[self->profile->tree.nodes[node].region]];
}

/* Going backwards through the pre-order, each entry's children come before it. */
static void add_to_parent(estimator *self, const rf_values *tree, uint32_t node, double calls)
{
    uint32_t parent = self->profile->tree.nodes[node].parent;

    self->below[node] = 0;
    if (parent != RF_NONE && region_of(self, node)->is_stopped && rf_values_find(tree, parent)) {
        self->below[parent] += calls;
    }
}

static void estimate_from_paths(estimator *self, const rf_values *tree, double *uncounted)
{
    for (size_t entry = tree->count; entry-- > 0;) {
        uint32_t node = tree->index[entry];
        double calls = rf_values_cells(tree, entry)[RF_CALLS];
        region_state *region = region_of(self, node);

        region->rate = fmax(region->rate, calls > 0 ? self->below[node] / calls : 0);
        add_to_parent(self, tree, node, calls + self->below[node]);
    }
    for (size_t entry = tree->count; entry-- > 0;) {
        uint32_t node = tree->index[entry];
        double calls = rf_values_cells(tree, entry)[RF_CALLS];
        double expected = calls * region_of(self, node)->rate;

        uncounted[entry] = expected > 0 ? fmax(expected - self->below[node], 0) : NAN;
        add_to_parent(self, tree, node, calls + expected);
    }
}

/* Adds the location's throttled calls to `counted`. */
static double *estimate_location(estimator *self, const rf_location *location, uint64_t *counted)
{
    const rf_values *flat = &location->flat;
    const rf_values *tree = &location->tree;
    double fewest = INFINITY;

    for (size_t entry = 0; entry < flat->count; entry++) {
        uint32_t region = flat->index[entry];
        double calls = rf_values_cells(flat, entry)[RF_CALLS];

        if (calls > 0 && rf_throttling_stopped(&self->profile->regions.items[region])) {
            self->regions[self->names[region]].is_stopped = true;
            fewest = fmin(fewest, calls);
            *counted += (uint64_t)fmin(calls, 1e12);
        }
    }
    if (isinf(fewest)) {
        return NULL;
    }
    double *uncounted = rf_allocate(tree->count, sizeof *uncounted);

    if (self->profile->tree_kind != RF_TREE_FLAT) {
        estimate_from_paths(self, tree, uncounted);
    }
    for (size_t entry = 0; entry < tree->count; entry++) {
        if (self->profile->tree_kind == RF_TREE_FLAT) {
            double child_calls = rf_values_cells(tree, entry)[RF_CHILD_CALLS];

            uncounted[entry] = child_calls * FLAT_CALLER_ONE_IN >= fewest ? 0 : NAN;
        }
        *region_of(self, tree->index[entry]) = (region_state){0};
    }
    for (size_t entry = 0; entry < flat->count; entry++) {
        self->regions[self->names[flat->index[entry]]] = (region_state){0};
    }
    return uncounted;
}

rf_uncounted_calls rf_uncounted_calls_estimate(const rf_profile *profile)
{
    estimator self = {profile, rf_throttling_path_names(&profile->regions),
                      rf_allocate_zeroed(profile->regions.count, sizeof *self.regions),
                      rf_allocate_zeroed(profile->tree.count, sizeof *self.below)};
    rf_uncounted_calls found = {rf_allocate(profile->location_count, sizeof(double *)),
                                profile->location_count};

    for (size_t i = 0; i < profile->location_count; i++) {
        found.calls[i] = estimate_location(&self, &profile->locations[i], &found.counted);
    }
    free(self.names);
    free(self.regions);
    free(self.below);
    return found;
}

void rf_uncounted_calls_release(rf_uncounted_calls *uncounted)
{
    for (size_t i = 0; i < uncounted->location_count; i++) {
        free(uncounted->calls[i]);
    }
    free((void *)uncounted->calls);
    *uncounted = (rf_uncounted_calls){0};
}
