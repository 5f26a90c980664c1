#include "report/changed_tree.h"

#include "base/memory.h"

#include <math.h>

rf_changed_tree rf_changed_tree_create(const rf_comparison *comparison)
{
    const rf_series *series = &comparison->series;
    const rf_difference *changes = comparison->nodes ? comparison->nodes : comparison->regions;
    size_t count = comparison->nodes ? series->tree.count : series->regions.count;
    rf_changed_tree changed = {
        .before = rf_allocate_zeroed(count, sizeof *changed.before),
        .after = rf_allocate_zeroed(count, sizeof *changed.after),
    };

    for (uint32_t row = 0; row < count; row++) {
        rf_node node = comparison->nodes ? series->tree.nodes[row] : (rf_node){RF_NONE, row};

        rf_tree_child(&changed.tree, node.parent, node.region);
    }
    bool *additive = rf_tree_additive(&changed.tree, &series->regions);

    for (size_t row = 0; row < count; row++) {
        double before = changes[row].before.exclusive;
        double after = changes[row].after.exclusive;
        bool is_drawn =
            additive[row] && rf_series_is_in_total(series, changed.tree.nodes[row].region);

        changed.before[row] = is_drawn && isfinite(before) ? before : 0;
        changed.after[row] = is_drawn && isfinite(after) ? after : 0;
    }
    free(additive);
    return changed;
}

void rf_changed_tree_release(rf_changed_tree *changed)
{
    rf_tree_release(&changed->tree);
    free(changed->before);
    free(changed->after);
    *changed = (rf_changed_tree){0};
}

char *rf_changed_tree_title(const rf_comparison *comparison)
{
    const rf_series_run *runs = comparison->series.runs;
    const char *before = runs[0].name;
    const char *after = runs[comparison->before_count].name;
    size_t common = 0;

    /* The directories that both lie in say nothing. */
    for (size_t i = 0; before[i] && before[i] == after[i]; i++) {
        common = before[i] == '/' && before[i + 1] && after[i + 1] ? i + 1 : common;
    }
    return rf_text_format("From %s to %s", before + common, after + common);
}
