#include "report/svg/layout.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

double rf_flame_value(const double *values, size_t node)
{
    return values && isfinite(values[node]) ? values[node] : 0;
}

static size_t parent_box(const rf_tree *tree, size_t node)
{
    return tree->nodes[node].parent == RF_NONE ? tree->count : tree->nodes[node].parent;
}

static void sum_upwards(const rf_flame *flame, rf_flame_box *boxes)
{
    for (size_t node = flame->tree->count; node-- > 0;) {
        rf_flame_box *box = &boxes[node];
        rf_flame_box *parent = &boxes[parent_box(flame->tree, node)];
        double value = rf_flame_value(flame->values, node);
        double before = rf_flame_value(flame->before, node);

        box->width += fmax(0, fmax(value, before));
        box->value += value;
        box->before += before;
        parent->width += box->width;
        parent->value += box->value;
        parent->before += box->before;
    }
}

static int compare_widths(const void *context, uint32_t a, uint32_t b)
{
    const rf_flame_box *boxes = context;

    return RF_COMPARE(boxes[b].width, boxes[a].width);
}

rf_flame_box *rf_flame_layout(const rf_flame *flame)
{
    const rf_tree *tree = flame->tree;
    rf_flame_box *boxes = rf_allocate_zeroed(tree->count + 1, sizeof *boxes);
    double *filled = rf_allocate_zeroed(tree->count + 1, sizeof *filled);

    sum_upwards(flame, boxes);
    /* No node is wider than its parent, and ties go by id: parents are placed first. */
    uint32_t *order = rf_sort_order(tree->count, compare_widths, boxes);

    for (size_t i = 0; i < tree->count; i++) {
        rf_flame_box *box = &boxes[order[i]];
        size_t parent = parent_box(tree, order[i]);

        box->start = boxes[parent].start + filled[parent];
        box->depth = boxes[parent].depth + 1;
        filled[parent] += box->width;
    }
    free(order);
    free(filled);
    return boxes;
}
