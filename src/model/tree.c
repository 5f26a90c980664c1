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

/* 0 after RF_NONE, as if the roots had a parent before all nodes. */
static uint32_t after(uint32_t node)
{
    return node + 1;
}

static rf_node renumbered(rf_node node, const uint32_t *new_ids)
{
    return (rf_node){node.parent == RF_NONE ? RF_NONE : new_ids[node.parent], node.region};
}

static uint32_t append(rf_tree *tree, rf_node node)
{
    RF_RESERVE(tree->nodes, tree->capacity, tree->count + 1);
    tree->nodes[tree->count] = node;
    return (uint32_t)tree->count++;
}

uint32_t rf_tree_find_or_append(rf_tree *tree, uint32_t parent, uint32_t region)
{
    rf_map *index = &tree->by_parent_and_region;

    rf_map_reserve(index, tree->count + 1);
    while (index->count < tree->count) {
        rf_node node = tree->nodes[index->count];

        rf_map_put(index, rf_map_pair(node.parent, node.region), (uint32_t)index->count);
    }
    uint32_t node = rf_map_number(index, rf_map_pair(parent, region));

    return node < tree->count ? node : append(tree, (rf_node){parent, region});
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

typedef struct {
    uint32_t region;
    uint32_t node;
} child;

static uint64_t key_of_child(const void *item)
{
    return rf_map_pair(((const child *)item)->region, ((const child *)item)->node);
}

static int compare_children(const void *a, const void *b)
{
    return RF_COMPARE(key_of_child(a), key_of_child(b));
}

/* `ends` is by after(parent), has one more item, and starts as zeros. */
static child *group_by_family(const rf_tree *tree, uint32_t *ends)
{
    child *children = rf_allocate(tree->count, sizeof *children);

    for (size_t node = 0; node < tree->count; node++) {
        ends[after(tree->nodes[node].parent) + 1]++;
    }
    for (size_t family = 0; family < tree->count; family++) {
        ends[family + 1] += ends[family];
    }
    for (uint32_t node = 0; node < tree->count; node++) {
        children[ends[after(tree->nodes[node].parent)]++] = (child){tree->nodes[node].region, node};
    }
    return children;
}

/*
 * For each node, how many there are in the subtrees of the siblings that go before it. Relatives
 * mostly have close ids, so going family by family stays in the cache.
 */
static uint32_t *offsets_in_families(const rf_tree *tree)
{
    uint32_t *ends = rf_allocate_zeroed(tree->count + 2, sizeof *ends);
    child *children = group_by_family(tree, ends);
    uint32_t *sizes = subtree_sizes(tree);
    uint32_t *offsets = rf_allocate_ids(tree->count);

    for (size_t family = 0, next = 0; next < tree->count; family++) {
        rf_sort_by_key(children + next, ends[family] - next, sizeof *children, key_of_child,
                       compare_children);
        for (uint32_t filled = 0; next < ends[family]; next++) {
            offsets[children[next].node] = filled;
            filled += sizes[children[next].node];
        }
    }
    free(ends);
    free(children);
    free(sizes);
    return offsets;
}

uint32_t *rf_tree_sort(rf_tree *tree)
{
    uint32_t *new_ids = offsets_in_families(tree);
    rf_tree sorted = {rf_allocate(tree->count, sizeof(rf_node)), tree->count, tree->count};

    for (size_t id = 0; id < tree->count; id++) {
        rf_node node = renumbered(tree->nodes[id], new_ids);

        new_ids[id] += after(node.parent);
        sorted.nodes[new_ids[id]] = node;
    }
    rf_tree_release(tree);
    *tree = sorted;
    return new_ids;
}

void rf_tree_mark_ancestors(const rf_tree *tree, bool *marks)
{
    for (size_t node = tree->count; node-- > 0;) {
        if (marks[node] && tree->nodes[node].parent != RF_NONE) {
            marks[tree->nodes[node].parent] = true;
        }
    }
}

rf_tree rf_tree_select(const rf_tree *tree, const bool *needed, const uint32_t *new_regions,
                       uint32_t *new_ids)
{
    rf_tree selected = {0};

    RF_RESERVE(selected.nodes, selected.capacity, tree->count);
    for (size_t id = 0; id < tree->count; id++) {
        if (!needed || needed[id]) {
            rf_node node = renumbered(tree->nodes[id], new_ids);

            node.region = new_regions[node.region];
            new_ids[id] = append(&selected, node);
        } else {
            new_ids[id] = RF_NONE;
        }
    }
    uint32_t *sorted_ids = rf_tree_sort(&selected);

    for (size_t id = 0; id < tree->count; id++) {
        new_ids[id] = new_ids[id] == RF_NONE ? RF_NONE : sorted_ids[new_ids[id]];
    }
    free(sorted_ids);
    return selected;
}

/* Of two nodes that could come next in pre-order, the deeper has the later parent, and is first. */
static uint64_t turn_of(const rf_tree *tree, size_t id, const uint32_t *new_ids)
{
    if (id == tree->count) {
        return UINT64_MAX;
    }
    rf_node node = renumbered(tree->nodes[id], new_ids);

    return rf_map_pair(~after(node.parent), node.region);
}

rf_tree rf_tree_join(const rf_tree *a, const rf_tree *b, uint32_t *a_ids, uint32_t *b_ids)
{
    rf_tree joined = {0};

    RF_RESERVE(joined.nodes, joined.capacity, RF_MAX(a->count, b->count));
    for (size_t in_a = 0, in_b = 0; in_a < a->count || in_b < b->count;) {
        uint64_t a_turn = turn_of(a, in_a, a_ids);
        uint64_t b_turn = turn_of(b, in_b, b_ids);
        uint32_t id = append(&joined, a_turn <= b_turn ? renumbered(a->nodes[in_a], a_ids)
                                                       : renumbered(b->nodes[in_b], b_ids));

        if (a_turn <= b_turn) {
            a_ids[in_a++] = id;
        }
        if (b_turn <= a_turn) {
            b_ids[in_b++] = id;
        }
    }
    return joined;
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

static uint64_t path_id(const rf_region *region, uint64_t parent_id)
{
    uint64_t id = rf_hash(region->name, strlen(region->name), parent_id);

    /* With its NUL, so that a module is not taken for a child. */
    return *region->module ? rf_hash(region->module, strlen(region->module) + 1, id) : id;
}

uint64_t *rf_tree_path_ids(const rf_tree *tree, const rf_regions *regions, size_t first, size_t end)
{
    uint64_t *ids = rf_allocate_zeroed(tree->count, sizeof *ids);
    bool *needed = rf_allocate_zeroed(tree->count, sizeof *needed);

    memset(needed + first, true, end - first);
    rf_tree_mark_ancestors(tree, needed);
    for (size_t node = 0; node < end; node++) {
        uint32_t parent = tree->nodes[node].parent;

        if (needed[node]) {
            ids[node] = path_id(rf_tree_region_in_walk(tree, regions, node),
                                parent == RF_NONE ? 0 : ids[parent]);
        }
    }
    free(needed);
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
