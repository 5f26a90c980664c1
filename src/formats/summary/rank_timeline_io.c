#include "formats/summary/rank_timeline_io.h"

#include "base/memory.h"
#include "model/rank_timeline.h"

#include <math.h>

void rf_rank_timeline_io_write(const rf_comm *comm, rf_h5_writer *file, const rf_summary *summary)
{
    const rf_rank_timeline *timeline = summary->profile.trace_stats.timeline.by_rank;
    rf_table axis = rf_schema_create_table(&rf_rank_timeline_axis_schema);
    rf_table segments = rf_schema_create_table(&rf_rank_timeline_schema);

    for (size_t i = 0; timeline && i < timeline->segment_count; i++) {
        const rf_timeline_segment *segment = &timeline->segments[i];

        if (rf_location_table_find(&summary->location_table, segment->rank, segment->thread) >= 0) {
            rf_schema_put(&rf_rank_timeline_schema, segment, &segments);
        }
    }
    if (timeline) {
        rf_schema_put(&rf_rank_timeline_axis_schema, &timeline->axis, &axis);
    }
    if (rf_comm_any(comm, segments.cell_count > 0)) {
        rf_h5_write_table(file, &axis);
        rf_h5_write_table(file, &segments);
    }
    rf_table_release(&axis);
    rf_table_release(&segments);
}

static rf_timeline_axis read_axis(rf_h5_reader *file)
{
    rf_records rows = rf_records_open_all(file, &rf_rank_timeline_axis_schema);
    rf_timeline_axis axis = {0};

    rf_records_require(&rows, rows.unread.end == 1);
    for (rf_timeline_axis record; rf_records_next(&rows, &record);) {
        axis = record;
        rf_records_require(&rows, axis.step_seconds > 0 && isfinite(axis.step_seconds) &&
                                      axis.step_count > 0 &&
                                      axis.step_count <= RF_RANK_TIMELINE_MAX_STEPS);
    }
    return axis;
}

/* `cells` is the number of those before the segment. */
static bool continues(const rf_rank_timeline *timeline, const rf_timeline_segment *segment,
                      int32_t cells)
{
    int32_t step = cells % timeline->axis.step_count;
    const rf_timeline_segment *last =
        step > 0 ? &timeline->segments[timeline->segment_count - 1] : segment;

    return segment->rank == last->rank && segment->thread == last->thread &&
           segment->first_step == step && segment->step_count > 0 &&
           segment->step_count <= timeline->axis.step_count - step &&
           cells + segment->step_count <= RF_RANK_TIMELINE_MAX_CELLS;
}

void rf_rank_timeline_io_read(const rf_summary_reader *reader)
{
    const char *name = rf_rank_timeline_schema.name;
    rf_rank_timeline **by_rank = &reader->profile->trace_stats.timeline.by_rank;

    if (!rf_h5_has_group(reader->file, name)) {
        return;
    }
    rf_timeline_axis axis = read_axis(reader->file);

    if (axis.step_count <= 0) {
        return; /* the file has recorded the fault */
    }
    rf_rank_timeline *timeline = rf_allocate_zeroed(1, sizeof *timeline);
    size_t capacity = 0;
    int32_t cells = 0;

    timeline->axis = axis;
    rf_records rows = rf_records_open_all(reader->file, &rf_rank_timeline_schema);

    for (rf_timeline_segment segment; rf_records_next(&rows, &segment);) {
        bool is_valid = continues(timeline, &segment, cells) && segment.waiting >= 0 &&
                        segment.waiting <= 100 &&
                        (segment.region == RF_NONE || segment.region < reader->region_count);

        if (rf_records_require(&rows, is_valid)) {
            RF_RESERVE(timeline->segments, capacity, timeline->segment_count + 1);
            timeline->segments[timeline->segment_count++] = segment;
            cells += segment.step_count;
        }
    }
    if (!rf_h5_require(reader->file, cells > 0 && cells % axis.step_count == 0, name)) {
        rf_rank_timeline_destroy(timeline);
        return;
    }
    rf_rank_timeline_renumber(timeline, reader->regions);
    rf_rank_timeline_destroy(*by_rank);
    *by_rank = timeline;
}
