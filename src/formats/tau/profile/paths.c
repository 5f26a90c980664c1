#include "formats/tau/profile/paths.h"

#include "base/memory.h"
#include "model/unfold.h"

#include <math.h>

/* What the present location's rows say about a region. */
typedef struct {
    double calls_in_paths;
    double exclusive_in_paths; /* of all metrics together */
    bool ends_a_path;
    bool starts_a_path;
    bool has_flat_row;
} region_use;

struct rf_tau_paths {
    rf_profile *profile;
    region_use *uses; /* all zeros between locations */
    size_t use_capacity;

    const rf_tau_row *rows;
    const rf_values *measured;
    size_t flat_count;
    size_t longest; /* of the additive paths; 0 if there are none */
};

rf_tau_paths *rf_tau_paths_create(rf_profile *profile)
{
    rf_tau_paths *paths = rf_allocate_zeroed(1, sizeof *paths);

    paths->profile = profile;
    return paths;
}

void rf_tau_paths_destroy(rf_tau_paths *paths)
{
    if (paths) {
        free(paths->uses);
        free(paths);
    }
}

static bool is_path(const rf_tau_row *row)
{
    return row->node != RF_NONE;
}

static bool is_flat(const rf_tau_row *row)
{
    return row->node == RF_NONE && row->length > 0;
}

static double *copy_entry(const rf_tau_paths *paths, size_t entry, uint32_t index, rf_values *to)
{
    double *cells = rf_values_extend(to, index);

    rf_values_copy_cells(cells, rf_values_cells(paths->measured, entry), rf_values_width(to));
    return cells;
}

static double exclusive_total(const rf_values *values, size_t entry)
{
    double total = 0;

    for (size_t metric = 0; metric < values->metric_count; metric++) {
        total += rf_values_cells(values, entry)[RF_EXCLUSIVE(metric)];
    }
    return total;
}

static void scan(rf_tau_paths *paths)
{
    if (paths->use_capacity < paths->profile->regions.count) {
        free(paths->uses);
        paths->use_capacity = 2 * paths->profile->regions.count;
        paths->uses = rf_allocate_zeroed(paths->use_capacity, sizeof *paths->uses);
    }
    paths->flat_count = 0;
    paths->longest = 0;
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];

        if (is_path(row)) {
            region_use *last = &paths->uses[row->region];

            last->calls_in_paths += rf_values_cells(paths->measured, entry)[RF_CALLS];
            last->exclusive_in_paths += exclusive_total(paths->measured, entry);
            last->ends_a_path = true;
            paths->uses[row->first_region].starts_a_path |= row->additive;
            paths->longest = RF_MAX(paths->longest, row->additive ? row->length : 0);
        } else if (is_flat(row)) {
            paths->uses[row->first_region].has_flat_row = true;
            paths->uses[row->region].has_flat_row = true;
            paths->flat_count++;
        }
    }
}

static void forget_scan(rf_tau_paths *paths)
{
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        if (paths->rows[entry].length > 0) {
            paths->uses[paths->rows[entry].region] = (region_use){0};
            paths->uses[paths->rows[entry].first_region] = (region_use){0};
        }
    }
}

/* Paths name a throttled timer without its suffix, but the context of its samples with it. */
static uint32_t region_in_paths(const rf_tau_paths *paths, const rf_tau_row *flat)
{
    return paths->uses[flat->region].ends_a_path ? flat->region : flat->first_region;
}

/* A region that has only path rows gets their sum. */
static void add_flat_values(const rf_tau_paths *paths, rf_values *flat)
{
    rf_values_reserve(flat, paths->flat_count);
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];

        if (is_flat(row) || (is_path(row) && !paths->uses[row->region].has_flat_row)) {
            copy_entry(paths, entry, row->region, flat);
        }
    }
}

/* Leaves a root's own part of a flat row. Inclusive values count only outermost calls anyway. */
static void subtract_paths(const rf_tau_paths *paths, uint32_t region, double *cells)
{
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const double *path = rf_values_cells(paths->measured, entry);

        if (!is_path(&paths->rows[entry]) || paths->rows[entry].region != region) {
            continue;
        }
        cells[RF_CALLS] -= path[RF_CALLS];
        cells[RF_CHILD_CALLS] -= path[RF_CHILD_CALLS];
        for (size_t metric = 0; metric < paths->measured->metric_count; metric++) {
            cells[RF_EXCLUSIVE(metric)] =
                fmax(cells[RF_EXCLUSIVE(metric)] - path[RF_EXCLUSIVE(metric)], 0);
        }
    }
}

/* A root is a flat row with calls that no path accounts for. */
static void add_roots(const rf_tau_paths *paths, rf_values *values)
{
    rf_tree *tree = &paths->profile->tree;

    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];

        if (!is_flat(row)) {
            continue;
        }
        uint32_t in_paths = region_in_paths(paths, row);
        const region_use *use = &paths->uses[in_paths];
        double own_calls = rf_values_cells(paths->measured, entry)[RF_CALLS] - use->calls_in_paths;
        uint32_t region = use->starts_a_path ? in_paths : row->region;

        if (!use->ends_a_path) {
            copy_entry(paths, entry, rf_tree_child(tree, RF_NONE, region), values);
        } else if (use->starts_a_path && own_calls > 0.5) {
            subtract_paths(paths, region,
                           copy_entry(paths, entry, rf_tree_child(tree, RF_NONE, region), values));
        }
    }
}

static bool paths_are_cut(const rf_tau_paths *paths, size_t depth)
{
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];

        if (!is_path(row) || !row->additive) {
            continue;
        }
        const region_use *first = &paths->uses[row->first_region];

        /* Under a deeper limit, a path that starts in a callee can only be a phase's or a root's
         * own recursion; phases give nothing but pairs. */
        if (first->ends_a_path && (paths->longest >= depth || paths->longest == 2)) {
            return true;
        }
    }
    return false;
}

/* The node below `onto` for the last `count` elements of the path to `node`. */
static uint32_t copy_tail(rf_tree *tree, uint32_t node, size_t count, uint32_t onto)
{
    uint32_t *regions = rf_allocate(count, sizeof *regions);

    for (size_t i = 0; i < count; i++, node = tree->nodes[node].parent) {
        regions[i] = tree->nodes[node].region;
    }
    while (count-- > 0) {
        onto = rf_tree_child(tree, onto, regions[count]);
    }
    free(regions);
    return onto;
}

/* The edges of one location, between contexts that are named by nodes of the tree. */
typedef struct {
    rf_edge *items;
    size_t count;
    rf_map contexts;
    rf_map by_path;
} edge_list;

static uint32_t context_of(edge_list *edges, uint32_t node)
{
    uint32_t context = node == RF_NONE ? RF_TOP_CONTEXT : rf_map_get(&edges->contexts, node);

    if (context == RF_NONE) {
        context = (uint32_t)edges->contexts.count + 1;
        rf_map_put(&edges->contexts, node, context);
    }
    return context;
}

static void add_edge(edge_list *edges, const rf_tree *tree, uint32_t path, uint32_t target,
                     const double *cells)
{
    uint32_t from = context_of(edges, tree->nodes[path].parent);

    rf_map_put(&edges->by_path, path, (uint32_t)edges->count);
    edges->items[edges->count++] =
        (rf_edge){from, context_of(edges, target), tree->nodes[path].region, cells, RF_NONE};
}

static void collect_edges(const rf_tau_paths *paths, const rf_values *roots, edge_list *edges)
{
    rf_tree *tree = &paths->profile->tree;

    edges->items = rf_allocate(roots->count + paths->measured->count, sizeof *edges->items);
    for (size_t entry = 0; entry < roots->count; entry++) {
        add_edge(edges, tree, roots->index[entry], roots->index[entry],
                 rf_values_cells(roots, entry));
    }
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];

        if (is_path(row) && row->additive) {
            /* The paths of its children lose their first element to stay within the depth. */
            size_t kept = RF_MIN(row->length, paths->longest - 1);

            add_edge(edges, tree, row->node, copy_tail(tree, row->node, kept, RF_NONE),
                     rf_values_cells(paths->measured, entry));
        }
    }
}

static uint32_t timer_node(const rf_tau_paths *paths, const edge_list *edges, uint32_t path)
{
    rf_tree *tree = &paths->profile->tree;
    uint32_t edge = rf_map_get(&edges->by_path, path);

    if (edge != RF_NONE && edges->items[edge].heaviest_node != RF_NONE) {
        return edges->items[edge].heaviest_node;
    }
    return paths->longest == 0 ? rf_tree_child(tree, RF_NONE, tree->nodes[path].region) : path;
}

/* Samples keep their values whole, below the node that has most of their timer. */
static void add_samples(const rf_tau_paths *paths, const edge_list *edges, rf_values *values)
{
    rf_tree *tree = &paths->profile->tree;

    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];
        uint32_t timer = row->node;
        size_t below = 0;

        if (!is_path(row) || row->additive) {
            continue;
        }
        do {
            timer = tree->nodes[timer].parent;
            below++;
        } while (timer != RF_NONE &&
                 paths->profile->regions.items[tree->nodes[timer].region].name[0] == '[' &&
                 rf_map_get(&edges->by_path, timer) == RF_NONE);
        uint32_t onto = timer == RF_NONE ? RF_NONE : timer_node(paths, edges, timer);

        copy_entry(paths, entry, copy_tail(tree, row->node, below, onto), values);
    }
}

static void estimate_tree(const rf_tau_paths *paths, rf_values *values)
{
    rf_values roots = {.metric_count = values->metric_count};
    edge_list edges = {0};

    add_roots(paths, &roots);
    collect_edges(paths, &roots, &edges);
    rf_unfold(edges.items, edges.count, edges.contexts.count + 1, &paths->profile->tree, values);
    add_samples(paths, &edges, values);
    rf_values_release(&roots);
    free(edges.items);
    rf_map_release(&edges.contexts);
    rf_map_release(&edges.by_path);
}

static void copy_tree(const rf_tau_paths *paths, rf_values *values)
{
    rf_values_reserve(values, paths->measured->count - paths->flat_count + 1);
    add_roots(paths, values);
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        if (is_path(&paths->rows[entry])) {
            copy_entry(paths, entry, paths->rows[entry].node, values);
        }
    }
}

void rf_tau_paths_build(rf_tau_paths *paths, const rf_tau_row *rows, const rf_values *measured,
                        size_t depth, rf_location *location)
{
    paths->rows = rows;
    paths->measured = measured;
    scan(paths);
    add_flat_values(paths, &location->flat);
    if (paths->longest == 0) {
        add_roots(paths, &location->tree);
        add_samples(paths, &(edge_list){0}, &location->tree);
    } else if (paths_are_cut(paths, depth)) {
        estimate_tree(paths, &location->tree);
        rf_profile_raise_tree_kind(paths->profile, RF_TREE_ESTIMATED);
    } else {
        copy_tree(paths, &location->tree);
        rf_profile_raise_tree_kind(paths->profile, RF_TREE_EXACT);
    }
    forget_scan(paths);
}

/* Whether a flat row has more than its paths. Sampled inputs count no calls. */
static bool exceeds_paths(const rf_tau_paths *paths, size_t entry)
{
    const rf_tau_row *row = &paths->rows[entry];
    const region_use *use = &paths->uses[row->first_region];
    double calls = rf_values_cells(paths->measured, entry)[RF_CALLS];

    if (row->region != row->first_region) {
        return false;
    }
    return calls > 0
               ? calls - use->calls_in_paths > 0.5
               : (1 - 1e-9) * exclusive_total(paths->measured, entry) > use->exclusive_in_paths;
}

/* The flat row's inclusive values also count the calls below other roots. */
static void rebuild_inclusive(const rf_tau_paths *paths, uint32_t region, double *cells)
{
    size_t metric_count = paths->measured->metric_count;

    for (size_t metric = 0; metric < metric_count; metric++) {
        cells[RF_INCLUSIVE(metric)] = cells[RF_EXCLUSIVE(metric)];
    }
    for (size_t entry = 0; entry < paths->measured->count; entry++) {
        const rf_tau_row *row = &paths->rows[entry];
        const double *child = rf_values_cells(paths->measured, entry);
        bool is_child = row->length == 2 && row->additive && row->first_region == region;

        for (size_t metric = 0; is_child && metric < metric_count; metric++) {
            cells[RF_INCLUSIVE(metric)] += child[RF_INCLUSIVE(metric)];
        }
    }
}

static void restore_root(const rf_tau_paths *paths, size_t entry, rf_tree_kind kind,
                         rf_values *values)
{
    const rf_tau_row *row = &paths->rows[entry];
    uint32_t in_paths = region_in_paths(paths, row);
    const region_use *use = &paths->uses[in_paths];
    uint32_t region = use->starts_a_path ? in_paths : row->region;

    /* An estimated tree need not have all of a region's calls. */
    if (use->ends_a_path && !use->starts_a_path &&
        (kind == RF_TREE_ESTIMATED || !exceeds_paths(paths, entry))) {
        return;
    }
    double *cells =
        copy_entry(paths, entry, rf_tree_child(&paths->profile->tree, RF_NONE, region), values);

    if (use->ends_a_path) {
        subtract_paths(paths, region, cells);
    }
    if (use->ends_a_path || (use->starts_a_path && kind == RF_TREE_ESTIMATED)) {
        rebuild_inclusive(paths, region, cells);
    }
}

void rf_tau_paths_restore(rf_tau_paths *paths, const rf_tau_row *rows, const rf_values *measured,
                          rf_tree_kind kind, rf_location *location)
{
    paths->rows = rows;
    paths->measured = measured;
    scan(paths);
    add_flat_values(paths, &location->flat);
    for (size_t entry = 0; entry < measured->count; entry++) {
        if (is_path(&rows[entry])) {
            copy_entry(paths, entry, rows[entry].node, &location->tree);
        } else if (is_flat(&rows[entry])) {
            restore_root(paths, entry, kind, &location->tree);
        }
    }
    rf_profile_raise_tree_kind(paths->profile, kind);
    forget_scan(paths);
}
