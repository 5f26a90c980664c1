#include "analysis/overhead/corrected_waits.h"

#include "analysis/activity/region_class.h"
#include "analysis/overhead/correction.h"
#include "base/memory.h"

#include <assert.h>

#define SWAP(type, a, b) \
    do {                 \
        type kept = (a); \
        (a) = (b);       \
        (b) = kept;      \
    } while (0)

/* A call that waits for longer without the overhead gets a negative one. */
static void adopt_times(rf_corrector *corrector, const rf_tree *tree, const bool *waits,
                        rf_location *location, const rf_location *retimed)
{
    rf_values *values = &location->tree;
    double *dues = rf_allocate(values->count, sizeof *dues);

    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t node = values->index[entry];
        const double *cells = rf_values_cells(values, entry);
        const double *new_cells = rf_values_find(&retimed->tree, node);

        dues[entry] = cells[RF_EXCLUSIVE_OVERHEAD(values)];
        if (new_cells && waits[tree->nodes[node].region]) {
            dues[entry] += cells[RF_EXCLUSIVE(0)] - new_cells[RF_EXCLUSIVE(0)];
        }
    }
    rf_correction_undo(location);
    for (size_t entry = 0; entry < values->count; entry++) {
        rf_values_cells(values, entry)[RF_EXCLUSIVE_OVERHEAD(values)] = dues[entry];
    }
    location->overhead_is_pending = true;
    rf_correction_apply(corrector, location, (rf_call_cost){0}, NULL);
    free(dues);
}

void rf_corrected_waits_adopt(rf_profile *profile, rf_profile *retimed)
{
    rf_corrector *corrector = rf_correction_create(profile);
    bool *waits = rf_allocate(profile->regions.count, sizeof *waits);

    assert(profile->location_count == retimed->location_count &&
           profile->tree.count == retimed->tree.count);
    for (size_t i = 0; i < profile->regions.count; i++) {
        waits[i] =
            rf_region_class_of(&profile->regions.items[i], false).activity != RF_ACTIVITY_USEFUL;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        adopt_times(corrector, &profile->tree, waits, location, &retimed->locations[i]);
        SWAP(rf_waits, location->waits, retimed->locations[i].waits);
    }
    SWAP(rf_timeline, profile->trace_stats.timeline, retimed->trace_stats.timeline);

    /* It leads to stretches of the trace, whose times stay as measured. */
    SWAP(struct rf_rank_timeline *, profile->trace_stats.timeline.by_rank,
         retimed->trace_stats.timeline.by_rank);
    profile->trace_stats.has_corrected_waits = true;
    rf_correction_destroy(corrector);
    free(waits);
}

void rf_corrected_waits_warn_if_stale(rf_log *log, const rf_profile *profile,
                                      rf_correction_mode mode)
{
    const rf_trace_stats *stats = &profile->trace_stats;

    if (stats->has_waits && mode != RF_CORRECT_AUTO &&
        (stats->has_corrected_waits || profile->overhead.full > 0)) {
        rf_warn(log,
                "the waits stay %s, since only their trace can be replayed; "
                "give this option with the trace",
                stats->has_corrected_waits ? "as they were corrected" : "as measured");
    }
}
