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
    rf_map by_parent_and_region; /* of the first nodes; the rest are added when one is sought */
} rf_tree;

void rf_tree_release(rf_tree *tree);

/* Only rf_tree_child() calls this. */
uint32_t rf_tree_find_or_append(rf_tree *tree, uint32_t parent, uint32_t region);

/* Returns the node for `region` below `parent`, adding it if it is new. */
static inline uint32_t rf_tree_child(rf_tree *tree, uint32_t parent, uint32_t region)
{
    uint32_t node = rf_map_get(&tree->by_parent_and_region, rf_map_pair(parent, region));

    return node != RF_NONE ? node : rf_tree_find_or_append(tree, parent, region);
}

/*
 * Renumbers the nodes in pre-order, with siblings in the order of their regions. Returns the new id
 * of each old one, which the caller frees.
 */
uint32_t *rf_tree_sort(rf_tree *tree);

/* Marks all ancestors of the marked nodes. `marks` has an item for each node. */
void rf_tree_mark_ancestors(const rf_tree *tree, bool *marks);

/*
 * A sorted tree of the `needed` nodes, which must include their ancestors; NULL is all. No two of
 * their regions may get the same new id. Writes where each node went, or RF_NONE, to `new_ids`.
 */
rf_tree rf_tree_select(const rf_tree *tree, const bool *needed, const uint32_t *new_regions,
                       uint32_t *new_ids);

/* The sorted tree of all paths of two sorted trees. Writes where the nodes of each went. */
rf_tree rf_tree_join(const rf_tree *a, const rf_tree *b, uint32_t *a_ids, uint32_t *b_ids);

/* Appends the names from the root down to `node`. */
void rf_tree_print_path(const rf_tree *tree, const rf_regions *regions, uint32_t node,
                        const char *separator, rf_buffer *out);

/* These return an array with an item for each node, which the caller frees. */
uint32_t *rf_tree_depths(const rf_tree *tree);
bool *rf_tree_additive(const rf_tree *tree, const rf_regions *regions);

/*
 * Returns each node's path id, in an array that the caller frees. Only the nodes `first` to `end` -
 * 1 are sure to be set.
 */
uint64_t *rf_tree_path_ids(const rf_tree *tree, const rf_regions *regions, size_t first,
                           size_t end);

/*
 * Returns a node's region, and prefetches those of later nodes. Use it in walks in node order,
 * where the regions lie far apart in memory.
 */
static inline const rf_region *rf_tree_region_in_walk(const rf_tree *tree,
                                                      const rf_regions *regions, size_t node)
{
    enum { NAME_DISTANCE = 8, REGION_DISTANCE = 16 };

    if (node + REGION_DISTANCE < tree->count) {
        __builtin_prefetch(&regions->items[tree->nodes[node + REGION_DISTANCE].region]);
        __builtin_prefetch(regions->items[tree->nodes[node + NAME_DISTANCE].region].name);
    }
    return &regions->items[tree->nodes[node].region];
}

/*
 * Returns, for each node of a sorted tree, whether none of its ancestors is in its class; the
 * caller frees the array. `classes` gives each region's class, which is below `class_count`. If it
 * is NULL, each region is its own class.
 */
bool *rf_tree_outermost(const rf_tree *tree, const uint32_t *classes, size_t class_count);

#endif
