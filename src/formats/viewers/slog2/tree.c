#include "formats/viewers/slog2/tree.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/sort.h"

static void release_subtree(rf_slog2_subtree *subtree)
{
    rf_slog2_totals_release(&subtree->totals);
    rf_buffer_release(&subtree->ascending);
}

void rf_slog2_tree_release(rf_slog2_tree *tree)
{
    for (size_t i = 0; i < tree->open_count; i++) {
        release_subtree(&tree->open[i]);
    }
    rf_buffer_release(&tree->bytes);
    rf_buffer_release(&tree->pointers);
    rf_buffer_release(&tree->nodes);
    *tree = (rf_slog2_tree){0};
}

/* Where times are equal, callers come first. Past that, any order does if it is always the same. */
static int compare_drawables(const void *first, const void *second)
{
    const rf_drawable *a = first;
    const rf_drawable *b = second;
    int order = rf_slog2_compare_boxes((rf_slog2_box){rf_drawable_start(a), rf_drawable_end(a)},
                                       (rf_slog2_box){rf_drawable_start(b), rf_drawable_end(b)});

    if (order == 0) {
        order =
            RF_COMPARE(rf_map_pair(a->lines[0], a->detail), rf_map_pair(b->lines[0], b->detail));
    }
    return order != 0 ? order : memcmp(first, second, sizeof *a);
}

static void sift(rf_slog2_subtree *subtree, rf_span arriving, rf_buffer *held)
{
    const rf_drawable *drawables = (const rf_drawable *)arriving.start;

    for (size_t i = 0; i < arriving.length / sizeof *drawables; i++) {
        bool fits = rf_drawable_start(&drawables[i]) >= subtree->root.box.start;

        rf_buffer_append(fits ? held : &subtree->ascending, &drawables[i], sizeof *drawables);
    }
}

/* Returns where its pointer lies in the tree's bytes. */
static size_t put_heading(rf_slog2_tree *tree, const rf_slog2_node *node)
{
    rf_slog2_put_box(&tree->bytes, node->box);
    rf_slog2_put(&tree->bytes, node->depth, 2);
    rf_slog2_put(&tree->bytes, node->position, 4);
    size_t pointer = tree->bytes.length;

    rf_pack_size(&tree->pointers, pointer);
    rf_slog2_put_pointer(&tree->bytes, node->block);
    return pointer;
}

static void put_list(rf_buffer *out, const rf_drawable *drawables, size_t count, bool of_states)
{
    size_t listed = 0;

    for (size_t i = 0; i < count; i++) {
        listed += (drawables[i].shape == RF_SLOG2_STATE) == of_states;
    }
    rf_slog2_put(out, listed, 4);
    for (size_t i = 0; i < count; i++) {
        if ((drawables[i].shape == RF_SLOG2_STATE) == of_states) {
            rf_slog2_put_drawable(out, &drawables[i]);
        }
    }
}

/* Takes the place of the last `child_count` open subtrees. */
static void add_node(rf_slog2_tree *tree, rf_slog2_node node, size_t child_count, rf_span arriving)
{
    rf_slog2_subtree *children = &tree->open[tree->open_count - child_count];
    rf_slog2_subtree parent = {node};
    size_t start = tree->bytes.length;
    size_t pointer = put_heading(tree, &node);
    rf_buffer held = {0};

    sift(&parent, arriving, &held);
    for (size_t i = 0; i < child_count; i++) {
        sift(&parent, rf_buffer_span(&children[i].ascending), &held);
    }
    rf_drawable *drawables = (rf_drawable *)held.data;
    size_t count = held.length / sizeof *drawables;

    rf_sort(drawables, count, sizeof *drawables, compare_drawables);
    put_list(&tree->bytes, drawables, count, false);
    put_list(&tree->bytes, drawables, count, true);
    rf_slog2_totals_add(&parent.totals, drawables, count);
    rf_buffer_release(&held);

    rf_slog2_put(&tree->bytes, child_count, 4);
    for (size_t i = 0; i < child_count; i++) {
        put_heading(tree, &children[i].root);
        rf_slog2_put_previews(&tree->bytes, &children[i].totals);
        rf_slog2_totals_join(&parent.totals, &children[i].totals);
        release_subtree(&children[i]);
    }
    parent.root.block = (rf_slog2_block){tree->offset + start, tree->bytes.length - start};
    rf_slog2_set_pointer(tree->bytes.data + pointer, parent.root.block);
    rf_buffer_append(&tree->nodes, &parent.root, sizeof parent.root);
    *children = parent;
    tree->open_count = tree->open_count - child_count + 1;
}

static bool ends_in_siblings(const rf_slog2_tree *tree)
{
    size_t count = tree->open_count;

    return count >= 2 && tree->open[count - 2].root.depth == tree->open[count - 1].root.depth;
}

static void add_parent(rf_slog2_tree *tree)
{
    size_t child_count = ends_in_siblings(tree) ? 2 : 1;
    const rf_slog2_node *first = &tree->open[tree->open_count - child_count].root;
    const rf_slog2_node *last = &tree->open[tree->open_count - 1].root;
    rf_slog2_node parent = {
        first->depth + 1, first->position / 2, {first->box.start, last->box.end}};

    add_node(tree, parent, child_count, (rf_span){0});
}

static void join_siblings(rf_slog2_tree *tree)
{
    while (ends_in_siblings(tree)) {
        add_parent(tree);
    }
}

void rf_slog2_tree_add_leaf(rf_slog2_tree *tree, size_t position, rf_slog2_box box,
                            rf_span drawables)
{
    add_node(tree, (rf_slog2_node){0, (uint32_t)position, box}, 0, drawables);
    join_siblings(tree);
}

void rf_slog2_tree_close(rf_slog2_tree *tree)
{
    while (tree->open_count > 1) {
        add_parent(tree);
    }
}

void rf_slog2_tree_pack(const rf_slog2_tree *tree, rf_buffer *out)
{
    const rf_slog2_subtree *whole = &tree->open[0];

    rf_pack_span(out, (rf_span){(const char *)whole->totals.items,
                                whole->totals.count * sizeof *whole->totals.items});
    rf_pack_span(out, rf_buffer_span(&whole->ascending));
    rf_buffer_append(out, tree->nodes.data, tree->nodes.length);
}

uint64_t rf_slog2_tree_graft(rf_slog2_tree *tree, rf_span packed)
{
    rf_slog2_subtree *added = &tree->open[tree->open_count++];
    rf_span totals = rf_unpack_span(&packed);
    rf_span ascending = rf_unpack_span(&packed);
    uint64_t offset = tree->offset;

    *added = (rf_slog2_subtree){
        .totals = {rf_duplicate(totals.start, totals.length, 1),
                   totals.length / sizeof(rf_slog2_total)},
    };
    rf_buffer_append(&added->ascending, ascending.start, ascending.length);
    /* The root comes last. */
    while (packed.length > 0) {
        rf_unpack(&packed, &added->root, sizeof added->root);
        added->root.block.offset += offset;
        rf_buffer_append(&tree->nodes, &added->root, sizeof added->root);
    }
    tree->offset = added->root.block.offset + added->root.block.bytes;
    join_siblings(tree);
    return offset;
}

void rf_slog2_tree_move(rf_slog2_tree *tree, uint64_t offset)
{
    for (rf_span rest = rf_buffer_span(&tree->pointers); rest.length > 0;) {
        rf_slog2_shift_pointer(tree->bytes.data + rf_unpack_size(&rest), offset);
    }
    tree->offset = offset;
}

void rf_slog2_tree_advance(rf_slog2_tree *tree)
{
    tree->offset += tree->bytes.length;
    tree->bytes.length = 0;
    tree->pointers.length = 0;
}
