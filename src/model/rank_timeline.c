#include "model/rank_timeline.h"

#include "base/map.h"
#include "base/memory.h"

/* clang-format off */
const rf_schema rf_rank_timeline_schema = RF_SCHEMA("rank_timeline", rf_timeline_segment,
    {RF_FIELD("rank", rf_timeline_segment, rank)},
    {RF_FIELD("thread", rf_timeline_segment, thread)},
    {RF_FIELD("first_step", rf_timeline_segment, first_step)},
    {RF_FIELD("steps", rf_timeline_segment, step_count)},
    {RF_FIELD("region", rf_timeline_segment, region)},
    {RF_FIELD("waiting", rf_timeline_segment, waiting), .unit = "%"},
);

const rf_schema rf_rank_timeline_axis_schema = RF_SCHEMA("rank_timeline_axis", rf_timeline_axis,
    {RF_FIELD("step", rf_timeline_axis, step_seconds), .unit = "s"},
    {RF_FIELD("steps", rf_timeline_axis, step_count)},
);
/* clang-format on */

void rf_rank_timeline_destroy(rf_rank_timeline *timeline)
{
    if (timeline) {
        free(timeline->segments);
        free(timeline);
    }
}

void rf_rank_timeline_renumber(rf_rank_timeline *timeline, const uint32_t *new_regions)
{
    for (size_t i = 0; timeline && i < timeline->segment_count; i++) {
        uint32_t *region = &timeline->segments[i].region;

        *region = *region == RF_NONE ? RF_NONE : new_regions[*region];
    }
}
