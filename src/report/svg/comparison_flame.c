#include "report/svg/flame.h"

#include "report/caveats.h"
#include "report/changed_tree.h"

#include <stdlib.h>

bool rf_write_comparison_flame(const rf_comparison *comparison, const char *title, bool is_icicle,
                               const char *path, rf_error *error)
{
    const rf_series *series = &comparison->series;
    rf_changed_tree changed = rf_changed_tree_create(comparison);
    char *own_title = rf_comparison_title(comparison);
    char *subtitle =
        rf_text_format("Width is the mean location's %s, before or after, whichever is "
                       "larger. Colour is the change of the exclusive value.",
                       series->metric);
    char *caveats = rf_text_format("%s%s", series->has_partial_run ? RF_CAVEAT_SALVAGED "\n" : "",
                                   !comparison->nodes          ? RF_CAVEAT_FLAT "\n"
                                   : series->has_estimated_run ? RF_CAVEAT_ESTIMATED "\n"
                                                               : "");
    rf_flame flame = {
        .title = title ? title : own_title,
        .subtitle = subtitle,
        .caveats = caveats,
        .unit = series->unit,
        .is_icicle = is_icicle,
        .regions = &series->regions,
        .tree = &changed.tree,
        .values = changed.after,
        .before = changed.before,
    };
    bool ok = rf_write_flame(&flame, path, error);

    rf_changed_tree_release(&changed);
    free(own_title);
    free(subtitle);
    free(caveats);
    return ok;
}
