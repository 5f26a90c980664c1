#include "report/svg/flame.h"

#include "base/memory.h"
#include "base/units.h"
#include "model/averaged_ranks.h"
#include "report/privacy.h"
#include "report/text/caveats.h"

bool rf_flame_write_run(const rf_summary *summary, size_t metric, rf_picture_style style,
                        const char *path, rf_error *error)
{
    const rf_profile *profile = &summary->profile;
    const rf_tree *tree = &profile->tree;
    const rf_metric *measured = &profile->metrics.items[metric];

    if (!rf_aggregation_require_sum(measured->aggregation, measured->name, error)) {
        return false;
    }
    rf_device device = rf_location_table_main_device(&summary->location_table);
    double *values = rf_allocate(tree->count, sizeof *values);
    bool *additive = rf_tree_additive(tree, &profile->regions);
    char *title = rf_privacy_run_title(profile, style);
    char *caveats = rf_caveats_text(summary);
    size_t ranks = rf_averaged_ranks_run_size(summary);
    char *subtitle = rf_text_format(
        "Width is %s, %s over %s rank%s.%s%s", measured->name,
        rf_averaged_ranks_of(profile) > 0 ? "averaged" : "summed",
        rf_units_label_count((double)ranks).text, rf_plural(ranks),
        profile->tree_kind == RF_TREE_FLAT ? " No call paths were measured." : "",
        rf_location_table_has_both_devices(&summary->location_table) ? " GPU streams are not drawn."
                                                                     : "");
    rf_flame flame = {
        .title = title,
        .subtitle = subtitle,
        .caveats = caveats,
        .unit = measured->unit,
        .is_icicle = style.is_icicle,
        .includes_private = style.includes_private,
        .regions = &profile->regions,
        .tree = tree,
        .values = values,
    };

    for (size_t node = 0; node < tree->count; node++) {
        values[node] =
            additive[node]
                ? rf_distribution_sum(rf_exclusive_of(&summary->tree, node, metric), device)
                : 0;
    }
    bool ok = rf_flame_write(&flame, path, error);

    free(values);
    free(additive);
    free(title);
    free(caveats);
    free(subtitle);
    return ok;
}
