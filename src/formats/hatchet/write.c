#include "formats/hatchet/hatchet.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "formats/common/stacks.h"

#include <math.h>

static void print_frame(const rf_region *region, rf_buffer *text)
{
    rf_buffer_append_text(text, "\"frame\":{\"type\":\"function\",\"name\":");
    rf_print_json_text(rf_shown_name(region), text);
    if (*region->module) {
        rf_buffer_append_text(text, ",\"module\":");
        rf_print_json_text(region->module, text);
    }
    rf_buffer_append_text(text, "}");
}

/* Hatchet takes the metrics' names from one node, so every node has them all. */
static void print_value(const char *name, const char *suffix, double value, rf_buffer *text)
{
    char *key = rf_text_format("%s%s", name, suffix);

    rf_print_json_text(key, text);
    rf_buffer_append_text(text, ":");
    rf_print_real(text, isfinite(value) ? value : 0);
    free(key);
}

static void print_metrics(const rf_stacks *stacks, uint32_t node, rf_buffer *text)
{
    const rf_metrics *metrics = &stacks->profile->metrics;
    const rf_statistics *statistics = &stacks->summary->tree;

    rf_buffer_append_text(text, "\"metrics\":{");
    for (size_t metric = 0; metric < metrics->count; metric++) {
        const char *name = metrics->items[metric].name;

        rf_buffer_append_text(text, metric > 0 ? "," : "");
        print_value(name, "", rf_exclusive_of(statistics, node, metric)->sum, text);
        rf_buffer_append_text(text, ",");
        print_value(name, " (inc)", rf_inclusive_of(statistics, node, metric)->sum, text);
    }
    if (statistics->total_calls > 0) {
        rf_buffer_append_text(text, ",");
        print_value("calls", "", statistics->sums[node].calls, text);
    }
    if (stacks->profile->tree_kind == RF_TREE_ESTIMATED) {
        rf_buffer_append_text(text, ",\"estimated tree\":1");
    }
    rf_buffer_append_text(text, "}");
}

static void close_nodes(size_t count, rf_buffer *text)
{
    for (; count > 0; count--) {
        rf_buffer_append_text(text, "]}");
    }
}

static void print(const rf_stacks *stacks, FILE *out)
{
    const rf_tree *tree = &stacks->profile->tree;
    uint32_t *depths = rf_allocate_zeroed(tree->count, sizeof *depths); /* counting printed nodes */
    size_t open = 0;
    rf_buffer text = {0};

    rf_buffer_append_text(&text, "[");
    for (uint32_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        depths[node] =
            parent == RF_NONE ? 0 : depths[parent] + rf_region_at(stacks, parent)->additive;
        if (!rf_region_at(stacks, node)->additive) {
            continue;
        }
        close_nodes(open - depths[node], &text);
        rf_buffer_append_text(&text, open > depths[node] ? ",\n{" : "\n{");
        print_frame(rf_region_at(stacks, node), &text);
        rf_buffer_append_text(&text, ",");
        print_metrics(stacks, node, &text);
        rf_buffer_append_text(&text, ",\"children\":[");
        rf_flush_buffer(&text, out);
        open = depths[node] + 1;
    }
    close_nodes(open, &text);
    rf_buffer_append_text(&text, "]\n");
    rf_flush_buffer(&text, out);
    rf_buffer_release(&text);
    free(depths);
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    return rf_write_stacks(context, summary, path, print, error);
}

const rf_format rf_format_hatchet = {
    .name = "hatchet",
    .description = "JSON for Hatchet's GraphFrame.from_literal()",
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = write_profile,
};
