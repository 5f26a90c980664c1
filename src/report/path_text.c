#include "report/path_text.h"

#include "base/memory.h"
#include "base/units.h"
#include "model/deep_frames.h"

#define SEPARATOR " => "

/* People see a path of over LONGEST_SHOWN frames as its first and last FRAMES_AT_END. */
enum { LONGEST_SHOWN = 100, FRAMES_AT_END = 10 };

rf_path_text rf_path_text_create(const rf_tree *tree, const rf_regions *regions,
                                 bool is_human_readable)
{
    rf_path_text paths = {tree, regions, is_human_readable, rf_tree_depths(tree),
                          rf_allocate_ids(tree->count)};

    for (uint32_t node = 0; node < tree->count; node++) {
        paths.heads[node] =
            paths.depths[node] < FRAMES_AT_END ? node : paths.heads[tree->nodes[node].parent];
    }
    return paths;
}

void rf_path_text_release(rf_path_text *paths)
{
    free(paths->depths);
    free(paths->heads);
    *paths = (rf_path_text){0};
}

void rf_path_text_print(const rf_path_text *paths, uint32_t node, rf_buffer *out)
{
    const rf_tree *tree = paths->tree;
    uint32_t length = paths->depths[node] + 1;
    uint32_t tail[FRAMES_AT_END];

    if (!paths->is_human_readable || length <= LONGEST_SHOWN) {
        rf_tree_print_path(tree, paths->regions, node, SEPARATOR, out);
        return;
    }
    rf_tree_print_path(tree, paths->regions, paths->heads[node], SEPARATOR, out);
    rf_buffer_print(out, SEPARATOR "(%s more)",
                    rf_units_label_count(length - 2 * FRAMES_AT_END).text);
    for (size_t i = FRAMES_AT_END; i-- > 0; node = tree->nodes[node].parent) {
        tail[i] = tree->nodes[node].region;
    }
    for (size_t i = 0; i < FRAMES_AT_END; i++) {
        rf_buffer_print(out, SEPARATOR "%s", paths->regions->items[tail[i]].name);
    }
}

uint32_t rf_path_text_deep_frames(const rf_path_text *paths, uint32_t node)
{
    return paths->is_human_readable ? 0 : rf_deep_frames(paths->depths[node]);
}
