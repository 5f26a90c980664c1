/* The shape of a call tree. A parent always has a lower id than its children. */
#ifndef RF_MODEL_TREE_H
#define RF_MODEL_TREE_H

#include "model/regions.h"

typedef struct {
    uint32_t parent; /* RF_NONE for a root */
    uint32_t region;
} rf_node;

/* All zeros is an empty tree. */
typedef struct {
    rf_node *nodes;
    size_t count;
    size_t capacity;
    rf_map by_parent_and_region;
} rf_tree;

void rf_tree_release(rf_tree *tree);

/* Makes room for `count` nodes in all, which is faster than growing to that. */
void rf_tree_reserve(rf_tree *tree, size_t count);

/* For rf_tree_child() alone. */
uint32_t rf_tree_append(rf_tree *tree, uint32_t parent, uint32_t region);

/* The node for `region` below `parent`, new or not. */
static inline uint32_t rf_tree_child(rf_tree *tree, uint32_t parent, uint32_t region)
{
    uint32_t node = rf_map_get(&tree->by_parent_and_region, rf_map_pair(parent, region));

    return node != RF_NONE ? node : rf_tree_append(tree, parent, region);
}

/* Renumbers the nodes in pre-order, with siblings in the order of their regions. */
void rf_tree_sort(rf_tree *tree);

/* Appends the names from the root down to `node`. */
void rf_tree_print_path(const rf_tree *tree, const rf_regions *regions, uint32_t node,
                        const char *separator, rf_buffer *out);

/* Each gives one item a node, which the caller frees. */
uint32_t *rf_tree_depths(const rf_tree *tree);
bool *rf_tree_additive(const rf_tree *tree, const rf_regions *regions);
uint64_t *rf_tree_path_ids(const rf_tree *tree, const rf_regions *regions);

/*
 * Of a sorted tree: whether no ancestor of a node is in its class. `classes` gives each region's
 * class, below `class_count`; if it is NULL, each region is its own.
 */
bool *rf_tree_outermost(const rf_tree *tree, const uint32_t *classes, size_t class_count);

#endif
