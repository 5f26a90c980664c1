#include "formats/viewers/slog2/blocks.h"

#include "base/hash.h"
#include "base/sort.h"

#define OPAQUE UINT32_C(0xFF000000)
#define WHITE UINT32_C(0xFFFFFFFF)
#define YELLOW UINT32_C(0xFFFFFF00)

typedef struct {
    int32_t index;
    const char *name;
    rf_slog2_shape shape;
    uint32_t colour;
    const char *types; /* of its values: d for 32 bits, l for 64, E for a real */
    const char *labels[2];
} category;

/* The same for a name in every file, and never so dark as to vanish on Jumpshot's black. */
static uint32_t colour_of(const char *name)
{
    return OPAQUE | (uint32_t)((rf_hash(name, strlen(name), 0) & 0xBFBFBF) + 0x404040);
}

static category describe(const rf_trace *trace, size_t index)
{
    static const char *const message_names[] = {"message", "send without a receive",
                                                "receive without a send"};
    size_t region = index - RF_SLOG2_FIRST_REGION;

    if (index < RF_SLOG2_FIRST_REGION) {
        rf_slog2_shape shape = index == RF_SLOG2_MESSAGE ? RF_SLOG2_ARROW : RF_SLOG2_EVENT;

        return (category){(int32_t)index, message_names[index], shape, WHITE,
                          "dl",           {"tag=", ", bytes="}};
    }
    if (region < trace->regions.count) {
        const char *name = trace->regions.items[region].name;

        return (category){(int32_t)index, name, RF_SLOG2_STATE, colour_of(name), ""};
    }
    const char *name = trace->counters.items[region - trace->regions.count].name;

    return (category){(int32_t)index, name, RF_SLOG2_EVENT, colour_of(name), "E", {"value="}};
}

static void put_category(rf_buffer *out, category described, rf_slog2_total total, double seconds)
{
    size_t value_count = strlen(described.types);

    rf_slog2_put(out, (uint32_t)described.index, 4);
    rf_slog2_put_text(out, described.name);
    rf_slog2_put(out, described.shape, 4);
    rf_slog2_put(out, described.colour, 4);
    rf_slog2_put(out, 1, 1); /* the user may change the colour */
    rf_slog2_put(out, 1, 1); /* the width of lines */
    rf_slog2_put(out, value_count, 2);
    for (size_t i = 0; i < value_count; i++) {
        rf_slog2_put_text(out, described.labels[i]);
    }
    rf_slog2_put_text(out, described.types);
    rf_slog2_put(out, 0, 2); /* methods */
    rf_slog2_put_ratio(out, total.inclusive, seconds);
    rf_slog2_put_ratio(out, total.exclusive, seconds);
    rf_slog2_put(out, total.count, 8);
}

/* Only those that occur, since the viewer's legend lists them all. */
static void put_categories(rf_buffer *out, const rf_trace *trace, const rf_slog2_subtree *whole)
{
    static const char *const preview_names[] = {"Preview_Event", "Preview_State", "Preview_Arrow"};
    size_t count = RF_SLOG2_FIRST_REGION + trace->regions.count + trace->counters.count;
    rf_slog2_total *sums = rf_allocate_zeroed(count, sizeof *sums);
    size_t used = 0;

    for (size_t i = 0; i < whole->totals.count; i++) {
        const rf_slog2_total *total = &whole->totals.items[i];
        rf_slog2_total *sum = &sums[rf_slog2_total_category(total)];

        used += sum->count == 0;
        sum->count += total->count;
        sum->inclusive += total->inclusive;
        sum->exclusive += total->exclusive;
    }
    rf_slog2_put(out, used + RF_COUNT_OF(preview_names), 4);
    for (size_t i = 0; i < count; i++) {
        if (sums[i].count > 0) {
            put_category(out, describe(trace, i), sums[i],
                         whole->root.box.end - whole->root.box.start);
        }
    }
    for (rf_slog2_shape shape = RF_SLOG2_EVENT; shape <= RF_SLOG2_ARROW; shape++) {
        category preview = {rf_slog2_preview_category(shape), preview_names[shape], shape,
                            shape == RF_SLOG2_ARROW ? YELLOW : WHITE, ""};

        put_category(out, preview, (rf_slog2_total){0}, 0);
    }
    free(sums);
}

static void put_line_map(rf_buffer *out, const rf_trace *trace, const uint32_t *lines)
{
    bool has_threads = false;

    for (size_t i = 0; i < trace->location_count; i++) {
        has_threads |= trace->locations[i].thread != 0;
    }
    rf_slog2_put(out, 1, 4);
    rf_slog2_put_text(out, has_threads ? "Ranks and threads" : "Ranks");
    rf_slog2_put(out, has_threads ? 2 : 1, 4);
    rf_slog2_put_text(out, "rank");
    if (has_threads) {
        rf_slog2_put_text(out, "thread");
    }
    rf_slog2_put(out, trace->location_count, 4);
    for (size_t i = 0; i < trace->location_count; i++) {
        rf_slog2_put(out, lines[i], 4);
        rf_slog2_put(out, (uint32_t)trace->locations[i].rank, 4);
        if (has_threads) {
            rf_slog2_put(out, (uint32_t)trace->locations[i].thread, 4);
        }
    }
    rf_slog2_put(out, 0, 2); /* methods */
}

static int compare_nodes(const void *first, const void *second)
{
    const rf_slog2_node *a = first;
    const rf_slog2_node *b = second;

    return a->depth != b->depth ? RF_COMPARE(b->depth, a->depth)
                                : RF_COMPARE(a->position, b->position);
}

/* Returns the size of the largest node. */
static uint64_t put_directory(rf_slog2_tree *tree)
{
    rf_slog2_node *nodes = (rf_slog2_node *)tree->nodes.data;
    size_t count = tree->nodes.length / sizeof *nodes;
    uint64_t largest = 0;

    rf_sort(nodes, count, sizeof *nodes, compare_nodes);
    rf_slog2_put(&tree->bytes, count, 4);
    for (size_t i = 0; i < count; i++) {
        rf_slog2_put(&tree->bytes, nodes[i].depth, 2);
        rf_slog2_put(&tree->bytes, nodes[i].position, 4);
        rf_slog2_put_box(&tree->bytes, nodes[i].box);
        rf_slog2_put_pointer(&tree->bytes, nodes[i].block);
        largest = RF_MAX(largest, nodes[i].block.bytes);
    }
    return largest;
}

/* What was appended since `before`. */
static rf_slog2_block block_after(const rf_slog2_tree *tree, rf_slog2_block before)
{
    uint64_t offset = before.offset + before.bytes;

    return (rf_slog2_block){offset, tree->offset + tree->bytes.length - offset};
}

bool rf_slog2_put_blocks(rf_slog2_tree *tree, const rf_trace *trace, const uint32_t *lines,
                         size_t leaf_bytes, rf_buffer *header)
{
    enum { CATEGORIES, METHODS, LINE_MAPS, ROOT, DIRECTORY, ANNOTATIONS, POSTAMBLE, BLOCK_COUNT };
    const rf_slog2_subtree *whole = &tree->open[0];
    rf_slog2_block blocks[BLOCK_COUNT] = {[ROOT] = whole->root.block};

    put_categories(&tree->bytes, trace, whole);
    blocks[CATEGORIES] = block_after(tree, blocks[ROOT]);
    put_line_map(&tree->bytes, trace, lines);
    blocks[LINE_MAPS] = block_after(tree, blocks[CATEGORIES]);
    uint64_t largest = put_directory(tree);

    blocks[DIRECTORY] = block_after(tree, blocks[LINE_MAPS]);
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        largest = RF_MAX(largest, blocks[i].bytes);
    }
    rf_slog2_put_text(header, "SLOG 2.0.6");
    rf_slog2_put(header, 2, 2); /* children of a node */
    rf_slog2_put(header, leaf_bytes, 4);
    rf_slog2_put(header, whole->root.depth, 2);
    rf_slog2_put(header, largest, 4);
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        rf_slog2_put_pointer(header, blocks[i]);
    }
    return largest <= INT32_MAX;
}
