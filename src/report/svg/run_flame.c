#include "report/svg/flame.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/caveats.h"

bool rf_write_run_flame(const rf_summary *summary, size_t metric, const char *title, bool is_icicle,
                        const char *path, rf_error *error)
{
    const rf_profile *profile = &summary->profile;
    const rf_tree *tree = &profile->tree;
    double *values = rf_allocate(tree->count, sizeof *values);
    bool *additive = rf_tree_additive(tree, &profile->regions);
    char *caveats = rf_caveats_text(summary);
    char *subtitle =
        rf_text_format("Width is %s, summed over %s rank%s.%s", profile->metrics.items[metric].name,
                       rf_label_count((double)summary->census.rank_count).text,
                       rf_plural(summary->census.rank_count),
                       profile->tree_kind == RF_TREE_FLAT ? " No call paths were measured." : "");
    rf_flame flame = {
        .title = title ? title : profile->run_name,
        .subtitle = subtitle,
        .caveats = caveats,
        .unit = profile->metrics.items[metric].unit,
        .is_icicle = is_icicle,
        .regions = &profile->regions,
        .tree = tree,
        .values = values,
    };

    for (size_t node = 0; node < tree->count; node++) {
        values[node] = additive[node] ? rf_exclusive_of(&summary->tree, node, metric)->sum : 0;
    }
    bool ok = rf_write_flame(&flame, path, error);

    free(values);
    free(additive);
    free(caveats);
    free(subtitle);
    return ok;
}
