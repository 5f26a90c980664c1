#include "model/tree.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"

void rf_tree_release(rf_tree *tree)
{
    free(tree->nodes);
    rf_map_release(&tree->by_parent_and_region);
    *tree = (rf_tree){0};
}

void rf_tree_reserve(rf_tree *tree, size_t count)
{
    RF_RESERVE(tree->nodes, tree->capacity, count);
    rf_map_reserve(&tree->by_parent_and_region, count);
}

uint32_t rf_tree_append(rf_tree *tree, uint32_t parent, uint32_t region)
{
    uint32_t node = (uint32_t)tree->count++;

    RF_RESERVE(tree->nodes, tree->capacity, tree->count);
    tree->nodes[node] = (rf_node){parent, region};
    rf_map_put(&tree->by_parent_and_region, rf_map_pair(parent, region), node);
    return node;
}

/* The roots come first, and each family after its parent's. */
static uint32_t *order_by_family(const rf_tree *tree)
{
    uint64_t *keys = rf_allocate_zeroed(tree->count, sizeof *keys);

    for (size_t node = 0; node < tree->count; node++) {
        /* Adding 1 wraps RF_NONE to 0. */
        keys[node] = rf_map_pair(tree->nodes[node].parent + 1, tree->nodes[node].region);
    }
    uint32_t *order = rf_sort_order_rising(keys, tree->count);

    free(keys);
    return order;
}

static uint32_t *subtree_sizes(const rf_tree *tree)
{
    uint32_t *sizes = rf_allocate_zeroed(tree->count, sizeof *sizes);

    for (size_t node = tree->count; node-- > 0;) {
        sizes[node]++;
        if (tree->nodes[node].parent != RF_NONE) {
            sizes[tree->nodes[node].parent] += sizes[node];
        }
    }
    return sizes;
}

void rf_tree_sort(rf_tree *tree)
{
    uint32_t *order = order_by_family(tree);
    uint32_t *sizes = subtree_sizes(tree);
    uint32_t *new_ids = rf_allocate_ids(tree->count);
    rf_node *placed = rf_allocate_zeroed(tree->count, sizeof *placed);
    uint32_t family = RF_NONE;
    uint32_t next_id = 0;
    size_t count = tree->count;

    for (size_t i = 0; i < count; i++) {
        rf_node node = tree->nodes[order[i]];
        uint32_t new_parent = node.parent == RF_NONE ? RF_NONE : new_ids[node.parent];

        if (node.parent != family) {
            family = node.parent;
            next_id = new_parent + 1;
        }
        new_ids[order[i]] = next_id;
        placed[next_id] = (rf_node){new_parent, node.region};
        next_id += sizes[order[i]];
    }
    rf_tree_release(tree);
    rf_tree_reserve(tree, count);
    for (size_t node = 0; node < count; node++) {
        rf_tree_append(tree, placed[node].parent, placed[node].region);
    }
    free(order);
    free(sizes);
    free(new_ids);
    free(placed);
}

void rf_tree_print_path(const rf_tree *tree, const rf_regions *regions, uint32_t node,
                        const char *separator, rf_buffer *out)
{
    uint32_t *path = NULL;
    size_t capacity = 0;
    size_t depth = 0;

    for (; node != RF_NONE; node = tree->nodes[node].parent) {
        RF_RESERVE(path, capacity, depth + 1);
        path[depth++] = tree->nodes[node].region;
    }
    while (depth-- > 0) {
        rf_buffer_append_text(out, regions->items[path[depth]].name);
        rf_buffer_append_text(out, depth > 0 ? separator : "");
    }
    free(path);
}

uint32_t *rf_tree_depths(const rf_tree *tree)
{
    uint32_t *depths = rf_allocate_zeroed(tree->count, sizeof *depths);

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        depths[node] = parent == RF_NONE ? 0 : depths[parent] + 1;
    }
    return depths;
}

bool *rf_tree_additive(const rf_tree *tree, const rf_regions *regions)
{
    bool *additive = rf_allocate(tree->count, sizeof *additive);

    for (size_t node = 0; node < tree->count; node++) {
        additive[node] = regions->items[tree->nodes[node].region].additive;
    }
    return additive;
}

uint64_t *rf_tree_path_ids(const rf_tree *tree, const rf_regions *regions)
{
    uint64_t *ids = rf_allocate_zeroed(tree->count, sizeof *ids);

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;
        const rf_region *region = &regions->items[tree->nodes[node].region];
        uint64_t seed = parent == RF_NONE ? 0 : ids[parent];

        ids[node] = rf_hash(region->name, strlen(region->name), seed);
        if (*region->module) {
            /* With its NUL, so that a module is not taken for a child. */
            ids[node] = rf_hash(region->module, strlen(region->module) + 1, ids[node]);
        }
    }
    return ids;
}

bool *rf_tree_outermost(const rf_tree *tree, const uint32_t *classes, size_t class_count)
{
    bool *outermost = rf_allocate(tree->count, sizeof *outermost);
    uint32_t *sizes = subtree_sizes(tree);
    size_t *open_until = rf_allocate_zeroed(class_count, sizeof *open_until);

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t region = tree->nodes[node].region;
        size_t *until = &open_until[classes ? classes[region] : region];

        outermost[node] = node >= *until;
        if (outermost[node]) {
            *until = node + sizes[node];
        }
    }
    free(sizes);
    free(open_until);
    return outermost;
}
