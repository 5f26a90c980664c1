#include "report/views/call_paths.h"

#include "base/memory.h"
#include "base/number.h"
#include "model/deep_frames.h"

#include <stdio.h>

void rf_call_paths_put(rf_table *table, uint32_t node)
{
    char number[sizeof "4294967295"] = "";

    if (node != RF_NONE) {
        snprintf(number, sizeof number, "%u", node);
    }
    rf_table_put_text(table, number);
}

rf_call_paths rf_call_paths_create(const rf_view *view, const rf_view_request *request)
{
    static const char *const none[] = {NULL};
    const rf_profile *profile = &request->summary->profile;
    rf_call_paths paths = {request, view->path_columns ? view->path_columns : none};

    if (!view->path_columns) {
        return paths;
    }
    paths.text = rf_path_text_create(&profile->tree, &profile->regions, request->is_human_readable);
    for (uint32_t node = 0; node < profile->tree.count; node++) {
        paths.can_pass_limit |= rf_path_text_deep_frames(&paths.text, node) > 0;
    }
    return paths;
}

void rf_call_paths_release(rf_call_paths *paths)
{
    rf_path_text_release(&paths->text);
    *paths = (rf_call_paths){0};
}

bool rf_call_paths_decide_order(const rf_call_paths *paths)
{
    return paths->request->sort && rf_text_is_among(paths->request->sort, paths->columns);
}

/* RF_NONE if the cell is empty or a label, such as that of the remainder. */
static uint32_t node_in(rf_cell cell)
{
    int32_t node;

    return rf_number_parse_index(rf_span_of(cell.text), &node) ? (uint32_t)node : RF_NONE;
}

bool rf_call_paths_count(rf_call_paths *paths, const rf_table *table)
{
    for (const char *const *name = paths->columns; paths->can_pass_limit && *name; name++) {
        size_t column = rf_reshape_find_column(table, *name);

        for (size_t row = 0; row < rf_table_row_count(table); row++) {
            uint32_t node = node_in(rf_table_row(table, row)[column]);

            paths->deep_frames +=
                node == RF_NONE ? 0 : rf_path_text_deep_frames(&paths->text, node);
        }
    }
    return paths->deep_frames <= RF_MAX_DEEP_FRAMES;
}

bool rf_call_paths_check(const rf_call_paths *paths, rf_error *error)
{
    return rf_deep_frames_check(paths->deep_frames, "this table",
                                rf_call_paths_decide_order(paths)
                                    ? RF_FOLD_OR "sort by another column and give --top"
                                    : RF_FOLD_OR "keep fewer rows with --top",
                                error);
}

void rf_call_paths_spell(const rf_call_paths *paths, rf_table *table)
{
    rf_buffer path = {0};

    for (const char *const *name = paths->columns; *name; name++) {
        size_t column = rf_reshape_find_column(table, *name);

        for (size_t row = 0; row < rf_table_row_count(table); row++) {
            rf_cell *cell = &rf_table_row(table, row)[column];
            uint32_t node = node_in(*cell);

            if (node != RF_NONE) {
                path.length = 0;
                rf_path_text_print(&paths->text, node, &path);
                uint32_t id = rf_strings_add(&table->strings, rf_buffer_span(&path));

                cell->text = table->strings.items[id].start;
            }
        }
    }
    rf_buffer_release(&path);
}
