#include "suites.h"

#include "base/memory.h"
#include "model/tree.h"

enum { REGIONS = 4, ROUNDS = 50 };

static const uint32_t same_regions[REGIONS] = {0, 1, 2, 3};

/* With so few regions, two such trees have many paths in common. */
static rf_tree random_tree(uint64_t *seed)
{
    size_t tries = random_below(seed, 300);
    rf_tree tree = {0};

    for (size_t i = 0; i < tries; i++) {
        uint32_t parent = (uint32_t)random_below(seed, tree.count + 1) - 1;

        rf_tree_child(&tree, parent, (uint32_t)random_below(seed, REGIONS));
    }
    return tree;
}

/* The plain way to add paths to a tree: node by node. */
static void graft(const rf_tree *tree, const bool *needed, const uint32_t *new_regions,
                  rf_tree *into, uint32_t *new_ids)
{
    for (size_t id = 0; id < tree->count; id++) {
        rf_node node = tree->nodes[id];
        uint32_t parent = node.parent == RF_NONE ? RF_NONE : new_ids[node.parent];

        new_ids[id] =
            !needed || needed[id] ? rf_tree_child(into, parent, new_regions[node.region]) : RF_NONE;
    }
}

/* A node follows its parent, or the subtree of a sibling with a lower region. */
static void check_order(const rf_tree *tree)
{
    for (uint32_t id = 0; id < tree->count; id++) {
        rf_node node = tree->nodes[id];
        uint32_t before = id - 1;

        if (before == node.parent) {
            continue;
        }
        while (before != RF_NONE && tree->nodes[before].parent != node.parent) {
            before = tree->nodes[before].parent;
        }
        ck_assert(before != RF_NONE && tree->nodes[before].region < node.region);
    }
}

/* `result` must hold the needed paths of `source` already, at `new_ids`. */
static void check_paths(const rf_tree *source, const bool *needed, const uint32_t *new_regions,
                        rf_tree *result, const uint32_t *new_ids)
{
    uint32_t *found = rf_allocate_ids(source->count);
    size_t count = result->count;

    graft(source, needed, new_regions, result, found);
    ck_assert_uint_eq(result->count, count);
    ck_assert_mem_eq(found, new_ids, source->count * sizeof *found);
    free(found);
}

START_TEST(a_selection_has_just_the_needed_paths_in_order)
{
    static const uint32_t new_regions[REGIONS] = {7, 300, 0, 5};
    uint64_t seed = 2;

    for (size_t round = 0; round < ROUNDS; round++) {
        rf_tree tree = random_tree(&seed);
        bool *needed = rf_allocate(tree.count, sizeof *needed);
        uint32_t *new_ids = rf_allocate_ids(tree.count);
        size_t needed_count = 0;

        for (size_t id = 0; id < tree.count; id++) {
            uint32_t parent = tree.nodes[id].parent;

            needed[id] = (parent == RF_NONE || needed[parent]) && random_uniform(&seed) < 0.9;
            needed_count += needed[id];
        }
        rf_tree selected = rf_tree_select(&tree, needed, new_regions, new_ids);

        ck_assert_uint_eq(selected.count, needed_count);
        check_order(&selected);
        check_paths(&tree, needed, new_regions, &selected, new_ids);
        rf_tree_release(&tree);
        rf_tree_release(&selected);
        free(needed);
        free(new_ids);
    }
}
END_TEST

START_TEST(a_join_has_each_path_of_both_once_and_in_order)
{
    uint64_t seed = 1;

    for (size_t round = 0; round < ROUNDS; round++) {
        rf_tree trees[] = {random_tree(&seed), random_tree(&seed)};
        uint32_t *ids[2];
        rf_tree plain = {0};

        for (size_t i = 0; i < 2; i++) {
            free(rf_tree_sort(&trees[i]));
            ids[i] = rf_allocate_ids(trees[i].count);
            graft(&trees[i], NULL, same_regions, &plain, ids[i]);
        }
        rf_tree joined = rf_tree_join(&trees[0], &trees[1], ids[0], ids[1]);

        ck_assert_uint_eq(joined.count, plain.count);
        check_order(&joined);
        for (size_t i = 0; i < 2; i++) {
            check_paths(&trees[i], NULL, same_regions, &joined, ids[i]);
            rf_tree_release(&trees[i]);
            free(ids[i]);
        }
        rf_tree_release(&plain);
        rf_tree_release(&joined);
    }
}
END_TEST

Suite *tree_suite(void)
{
    return suite_of("tree",
                    (const TTest *[]){a_selection_has_just_the_needed_paths_in_order,
                                      a_join_has_each_path_of_both_once_and_in_order, NULL});
}
