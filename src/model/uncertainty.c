#include "model/uncertainty.h"

#include "base/memory.h"
#include "model/throttling.h"

static bool has_callees(const rf_summary *summary, size_t region)
{
    const rf_row_sums *sums = &summary->regions.sums[region];

    return rf_inclusive_of(&summary->regions, region, 0)->sum + sums->inclusive_overhead >
           (1 + 1e-9) *
               (rf_exclusive_of(&summary->regions, region, 0)->sum + sums->exclusive_overhead);
}

/* Without call paths, any region that calls others may be the caller of a throttled one. */
static void mark_throttling(const rf_summary *summary, bool *marks)
{
    const rf_profile *profile = &summary->profile;
    uint32_t *names = rf_throttling_path_names(&profile->regions);
    bool *is_throttled = rf_allocate_zeroed(profile->regions.count, sizeof *is_throttled);
    bool has_any = false;

    for (size_t i = 0; i < profile->regions.count; i++) {
        if (summary->regions.sums[i].present > 0 &&
            rf_throttling_stopped(&profile->regions.items[i])) {
            marks[i] = true;
            is_throttled[names[i]] = true;
            has_any = true;
        }
    }
    for (size_t i = 0; has_any && i < profile->tree.count; i++) {
        rf_node node = profile->tree.nodes[i];

        if (profile->tree_kind == RF_TREE_FLAT) {
            marks[node.region] |= has_callees(summary, node.region);
        } else if (node.parent != RF_NONE && is_throttled[names[node.region]]) {
            marks[profile->tree.nodes[node.parent].region] = true;
        }
    }
    free(is_throttled);
    free(names);
}

/* Costs that the input recorded call by call are no estimates. */
bool *rf_uncertainty_marks(const rf_summary *summary)
{
    const rf_overhead *overhead = &summary->profile.overhead;
    size_t count = summary->profile.regions.count;
    bool *marks = rf_allocate_zeroed(count, sizeof *marks);

    if (overhead->method <= RF_OVERHEAD_RECORDED || !(overhead->removed > 0)) {
        return marks;
    }
    for (size_t i = 0; i < count; i++) {
        marks[i] = summary->regions.sums[i].exclusive_overhead >
                   rf_exclusive_of(&summary->regions, i, 0)->sum;
    }
    mark_throttling(summary, marks);
    return marks;
}
