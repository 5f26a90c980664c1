#include "report/svg/flame.h"

#include "report/changed_tree.h"
#include "report/text/caveats.h"

#include <stdlib.h>

bool rf_flame_write_comparison(const rf_comparison *comparison, rf_picture_style style,
                               const char *path, rf_error *error)
{
    const rf_series *series = &comparison->series;

    if (!rf_aggregation_require_sum(series->aggregation, series->metric, error)) {
        return false;
    }
    rf_changed_tree changed = rf_changed_tree_create(comparison);
    char *own_title = rf_changed_tree_title(comparison);
    char *subtitle = rf_text_format("Width is the mean rank's %s, before or after, whichever is "
                                    "larger. Colour is the change of the exclusive value.",
                                    series->metric);
    rf_buffer selection = {0};

    rf_caveats_print_series_selection(series, &selection);
    char *caveats = rf_text_format("%s%s%s", rf_buffer_text(&selection),
                                   series->has_partial_run ? RF_CAVEAT_SALVAGED "\n" : "",
                                   !comparison->nodes          ? RF_CAVEAT_FLAT "\n"
                                   : series->has_estimated_run ? RF_CAVEAT_ESTIMATED "\n"
                                                               : "");
    rf_flame flame = {
        .title = style.title ? style.title : own_title,
        .subtitle = subtitle,
        .caveats = caveats,
        .unit = series->unit,
        .is_icicle = style.is_icicle,
        .includes_private = style.includes_private,
        .regions = &series->regions,
        .tree = &changed.tree,
        .values = changed.after,
        .before = changed.before,
    };
    bool ok = rf_flame_write(&flame, path, error);

    rf_changed_tree_release(&changed);
    free(own_title);
    free(subtitle);
    rf_buffer_release(&selection);
    free(caveats);
    return ok;
}
