#include "report/html/fold.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"

#include <math.h>

/* All names so far, those of the table of regions included. */
enum { MAX_NAME_BYTES = 2000000 };
enum { MAX_FOLDED_REGIONS = 20000 };
enum { PARENT, REGION, FOLDED };

/* Roots are the children of an item after the last node. */
static size_t parent_item(const rf_tree *tree, size_t node)
{
    return tree->nodes[node].parent == RF_NONE ? tree->count : tree->nodes[node].parent;
}

/* By descending weight, each node after its parent. */
static uint32_t *order_nodes(const rf_tree *tree, const double *weights)
{
    double *raised = rf_duplicate(weights, tree->count, sizeof *raised);

    for (size_t node = tree->count; node-- > 0;) {
        uint32_t parent = tree->nodes[node].parent;

        if (parent != RF_NONE && raised[node] > raised[parent]) {
            raised[parent] = raised[node];
        }
    }
    uint32_t *order = rf_sort_order_descending(raised, tree->count);

    free(raised);
    return order;
}

static bool *choose_nodes(rf_page_names *names, const rf_tree *tree, const double *weights,
                          size_t max_slots)
{
    uint32_t *order = order_nodes(tree, weights);
    uint32_t *unkept_children = rf_allocate_zeroed(tree->count + 1, sizeof *unkept_children);
    bool *keep = rf_allocate_zeroed(tree->count + 1, sizeof *keep);
    size_t slots = 1;

    for (size_t node = 0; node < tree->count; node++) {
        unkept_children[parent_item(tree, node)] += isnan(weights[node]) ? 0 : 1;
    }
    keep[tree->count] = true;
    for (size_t i = 0; i < tree->count && !isnan(weights[order[i]]); i++) {
        uint32_t node = order[i];
        size_t parent = parent_item(tree, node);
        size_t more = 1U + (unkept_children[node] > 0) - (unkept_children[parent] == 1);

        if (keep[parent] && slots + more <= max_slots &&
            rf_names_fits(names, tree->nodes[node].region, MAX_NAME_BYTES)) {
            keep[node] = true;
            unkept_children[parent]--;
            slots += more;
        }
    }
    free(order);
    free(unkept_children);
    return keep;
}

static uint32_t add_slot(rf_table *table, uint32_t parent, uint32_t name)
{
    rf_table_put_id(table, parent);
    rf_table_put_id(table, name);
    rf_table_put_integer(table, 0);
    return (uint32_t)rf_table_row_count(table) - 1;
}

/* Returns how many nodes were folded. */
static size_t add_folds(const rf_tree *tree, const double *weights, const bool *keep,
                        uint32_t *slots, rf_table *table)
{
    uint32_t *folds = rf_allocate_ids(tree->count + 1);
    size_t count = 0;

    for (size_t node = 0; node < tree->count; node++) {
        size_t parent = parent_item(tree, node);

        if (keep[node] || isnan(weights[node])) {
            continue;
        }
        if (keep[parent] && folds[parent] == RF_NONE) {
            folds[parent] = add_slot(table, slots[parent], RF_NONE);
        }
        slots[node] = keep[parent] ? folds[parent] : slots[parent];
        rf_table_row(table, slots[node])[FOLDED].integer++;
        count++;
    }
    free(folds);
    return count;
}

/* Tells the search which folds hold which of the regions that the page names anyway. */
static void add_folded_regions(rf_page *page, const rf_page_names *names, const rf_tree *tree,
                               const rf_folded_tree *folded)
{
    static const rf_column columns[] = {{"node", RF_COLUMN_INTEGER}, {"region", RF_COLUMN_INTEGER}};
    rf_table table = rf_table_create("tree_folded_regions", columns, RF_COUNT_OF(columns));
    rf_map pairs = {0};

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t slot = folded->slots[node];
        uint32_t name = names->ids[tree->nodes[node].region];
        size_t count = rf_table_row_count(&table);

        if (slot != RF_NONE && slot >= folded->first_fold && name != RF_NONE &&
            count < MAX_FOLDED_REGIONS && rf_map_number(&pairs, rf_map_pair(slot, name)) == count) {
            rf_table_put_id(&table, slot);
            rf_table_put_id(&table, name);
        }
    }
    rf_map_release(&pairs);
    rf_page_take_table(page, &table);
}

rf_folded_tree rf_fold_add_tree(rf_page *page, rf_page_names *names, const rf_tree *tree,
                                const double *weights, size_t max_slots)
{
    static const rf_column columns[] = {
        [PARENT] = {"parent", RF_COLUMN_INTEGER},
        [REGION] = {"region", RF_COLUMN_INTEGER},
        [FOLDED] = {"folded", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("tree", columns, RF_COUNT_OF(columns));
    rf_folded_tree folded = {rf_allocate_ids(tree->count + 1)};
    bool *keep = choose_nodes(names, tree, weights, max_slots);

    for (size_t node = 0; node < tree->count; node++) {
        if (keep[node]) {
            folded.slots[node] = add_slot(&table, folded.slots[parent_item(tree, node)],
                                          rf_names_get(names, tree->nodes[node].region));
        }
    }
    folded.first_fold = rf_table_row_count(&table);
    size_t count = add_folds(tree, weights, keep, folded.slots, &table);

    if (count > 0) {
        rf_page_note(page, "tree",
                     "%s of %s call paths are folded into grey boxes, which keep their totals.",
                     rf_units_label_count((double)count).text,
                     rf_units_label_count((double)(count + folded.first_fold)).text);
    }
    folded.slot_count = rf_table_row_count(&table);
    rf_page_take_table(page, &table);
    add_folded_regions(page, names, tree, &folded);
    free(keep);
    return folded;
}
