#include "formats/cubex/gather.h"

#include "base/memory.h"

#include <math.h>

/* Where the values of one of Cube's nodes go. Siblings of one name share their place. */
typedef struct {
    uint32_t node; /* in the profile's tree; RF_NONE if it is left out */
    uint32_t tree_row;
    uint32_t flat_row;
    bool is_outermost;
} destination;

/* For each row and location, its entry in the location's values, or RF_NONE. */
typedef struct {
    rf_map rows; /* by node or region */
    uint32_t *entries;
} entry_table;

struct rf_cube_gatherer {
    const rf_cube_anchor *anchor;
    rf_location *locations;
    size_t width; /* the number of locations */
    destination *destinations;
    entry_table tree;
    entry_table flat;
    double *stored;
    double *derived; /* exclusive values if the stored ones are inclusive, and the reverse */
};

static void find_destinations(rf_cube_gatherer *self, rf_profile *profile, bool drops_root)
{
    const rf_node *nodes = self->anchor->nodes;
    uint32_t *open_calls = rf_allocate_zeroed(profile->regions.count, sizeof *open_calls);
    uint32_t first = drops_root;

    self->destinations[0].node = RF_NONE;
    for (uint32_t id = first; id < self->anchor->node_count; id++) {
        uint32_t parent = nodes[id].parent;
        uint32_t above = parent == RF_NONE ? RF_NONE : self->destinations[parent].node;
        uint32_t node = rf_tree_child(&profile->tree, above, nodes[id].region);

        for (uint32_t left = id - 1; left != parent && left != RF_NONE && left >= first;
             left = nodes[left].parent) {
            open_calls[nodes[left].region]--;
        }
        self->destinations[id] = (destination){node, rf_map_number(&self->tree.rows, node),
                                               rf_map_number(&self->flat.rows, nodes[id].region),
                                               open_calls[nodes[id].region]++ == 0};
    }
    free(open_calls);
}

rf_cube_gatherer *rf_cubex_gatherer_create(const rf_cube_anchor *anchor, rf_profile *profile,
                                           rf_location *locations, size_t location_count,
                                           bool drops_root)
{
    rf_cube_gatherer *self = rf_allocate(1, sizeof *self);

    *self = (rf_cube_gatherer){
        .anchor = anchor,
        .locations = locations,
        .width = location_count,
        .destinations = rf_allocate_zeroed(anchor->node_count, sizeof *self->destinations),
        .stored = rf_allocate(anchor->node_count * location_count, sizeof(double)),
        .derived = rf_allocate(anchor->node_count * location_count, sizeof(double)),
    };
    find_destinations(self, profile, drops_root);
    self->tree.entries = rf_allocate_ids(self->tree.rows.count * location_count);
    self->flat.entries = rf_allocate_ids(self->flat.rows.count * location_count);
    return self;
}

void rf_cubex_gatherer_destroy(rf_cube_gatherer *gatherer)
{
    if (gatherer) {
        free(gatherer->destinations);
        rf_map_release(&gatherer->tree.rows);
        free(gatherer->tree.entries);
        rf_map_release(&gatherer->flat.rows);
        free(gatherer->flat.entries);
        free(gatherer->stored);
        free(gatherer->derived);
        free(gatherer);
    }
}

double *rf_cubex_gatherer_matrix(rf_cube_gatherer *gatherer)
{
    return gatherer->stored;
}

/* Children come after their parent, so going backwards finishes each before its parent needs it. */
static void derive(rf_cube_gatherer *self, bool is_inclusive)
{
    size_t width = self->width;

    memcpy(self->derived, self->stored, self->anchor->node_count * width * sizeof(double));
    for (size_t node = self->anchor->node_count; node-- > 0;) {
        uint32_t parent = self->anchor->nodes[node].parent;

        for (size_t column = 0; parent != RF_NONE && column < width; column++) {
            size_t child = node * width + column;

            self->derived[parent * width + column] +=
                is_inclusive ? -self->stored[child] : self->derived[child];
        }
    }
}

static double *cells_at(uint32_t *entry, rf_values *values, uint32_t index)
{
    if (*entry == RF_NONE) {
        *entry = (uint32_t)values->count;
        rf_values_add(values, index);
    }
    return rf_values_cells(values, *entry);
}

/* Zero stands for no reading. The ratios of several call paths do not give that of their region. */
static void combine(double *cell, double value, rf_aggregation aggregation)
{
    if (aggregation == RF_AGGREGATION_SUM || *cell == 0) {
        *cell += value;
    } else if (aggregation == RF_AGGREGATION_RATIO) {
        *cell = NAN;
    } else {
        *cell = aggregation == RF_AGGREGATION_MIN ? fmin(*cell, value) : fmax(*cell, value);
    }
}

/* Puts a value into one cell of a node, and of its region. */
static void put(rf_cube_gatherer *self, size_t node, size_t column, size_t cell, double value,
                rf_aggregation aggregation)
{
    destination to = self->destinations[node];
    rf_location *location = &self->locations[column];
    bool is_inclusive = cell >= RF_FIRST_METRIC_CELL && (cell - RF_FIRST_METRIC_CELL) % 2 == 0;

    if (value == 0 || to.node == RF_NONE) {
        return;
    }
    double *in_tree =
        cells_at(&self->tree.entries[to.tree_row * self->width + column], &location->tree, to.node);
    double *in_flat = cells_at(&self->flat.entries[to.flat_row * self->width + column],
                               &location->flat, self->anchor->nodes[node].region);

    combine(&in_tree[cell], value, aggregation);
    if (to.is_outermost || !is_inclusive || aggregation != RF_AGGREGATION_SUM) {
        combine(&in_flat[cell], value, aggregation);
    }
}

void rf_cubex_gather_visits(rf_cube_gatherer *gatherer, const rf_cube_metric *metric)
{
    const double *visits = gatherer->stored;

    if (rf_cubex_is_inclusive(metric)) {
        derive(gatherer, true);
        visits = gatherer->derived;
    }
    for (size_t node = 0; node < gatherer->anchor->node_count; node++) {
        uint32_t parent = gatherer->anchor->nodes[node].parent;

        for (size_t column = 0; column < gatherer->width; column++) {
            double calls = visits[node * gatherer->width + column];

            put(gatherer, node, column, RF_CALLS, calls, RF_AGGREGATION_SUM);
            if (parent != RF_NONE) {
                put(gatherer, parent, column, RF_CHILD_CALLS, calls, RF_AGGREGATION_SUM);
            }
        }
    }
}

void rf_cubex_gather_metric(rf_cube_gatherer *gatherer, const rf_cube_metric *metric, size_t place,
                            rf_aggregation aggregation)
{
    const double *inclusive = gatherer->stored;
    const double *exclusive = gatherer->stored;

    if (aggregation == RF_AGGREGATION_SUM) {
        derive(gatherer, rf_cubex_is_inclusive(metric));
        *(rf_cubex_is_inclusive(metric) ? &exclusive : &inclusive) = gatherer->derived;
    }
    for (size_t node = 0; node < gatherer->anchor->node_count; node++) {
        for (size_t column = 0; column < gatherer->width; column++) {
            size_t at = node * gatherer->width + column;

            put(gatherer, node, column, RF_INCLUSIVE(place), inclusive[at], aggregation);
            put(gatherer, node, column, RF_EXCLUSIVE(place), exclusive[at], aggregation);
        }
    }
}
