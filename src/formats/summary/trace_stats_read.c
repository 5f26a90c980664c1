/* Reads what only a trace can tell. */
#include "formats/summary/reader.h"

#include "base/memory.h"

#include <assert.h>
#include <math.h>

static uint32_t id_of(const uint32_t *ids, uint32_t row)
{
    return row == RF_NONE ? RF_NONE : ids[row];
}

/* Each location of the file as a cause, without a node. The caller frees them. */
static rf_cause *read_causes(const rf_summary_reader *self)
{
    rf_cause *causes = rf_allocate_zeroed(self->location_count, sizeof *causes);
    rf_records rows = rf_records_open_all(self->file, &rf_locations_schema);
    rf_location_record record;

    for (size_t i = 0; rf_summary_reader_next_location(self, &rows, &record); i++) {
        causes[i] = (rf_cause){record.facts.rank, record.facts.thread};
    }
    return causes;
}

/* `causes` is NULL if the reader has the location table. */
static rf_cause cause_at(const rf_summary_reader *self, const rf_cause *causes, int64_t location)
{
    assert(causes || self->location_table);
    if (causes) {
        return causes[location];
    }
    const rf_location_facts *facts = &self->location_table->locations[location];

    return (rf_cause){facts->rank, facts->thread};
}

/* Delay costs are read like waits, but name no cause. */
static void read_wait_rows(const rf_summary_reader *self, const rf_schema *schema,
                           const rf_cause *causes)
{
    rf_records rows = rf_summary_reader_own_records(self, schema);
    rf_wait_record record;

    while (rf_records_next(&rows, &record)) {
        if (schema == &rf_delays_schema) {
            record.cause_location = -1;
            record.wait.cause.node = RF_NONE;
        }
        rf_location *location = rf_summary_reader_location(self, record.location);
        rf_wait wait = record.wait;
        bool has_cause = record.cause_location != -1;
        bool is_valid =
            location && wait.seconds >= 0 && wait.node < self->node_count &&
            (wait.cause.node == RF_NONE || wait.cause.node < self->node_count) &&
            (!has_cause || rf_summary_reader_is_below(record.cause_location, self->location_count));

        /* A later version may know further kinds. */
        if (rf_records_require(&rows, is_valid) &&
            rf_wait_kind_from_name(record.kind, &wait.kind)) {
            wait.node = self->nodes[wait.node];
            wait.cause =
                has_cause ? cause_at(self, causes, record.cause_location) : (rf_cause){-1, -1};
            wait.cause.node = id_of(self->nodes, record.wait.cause.node);
            rf_waits_add(&location->waits, wait);
        }
    }
}

void rf_summary_reader_read_waits(const rf_summary_reader *self)
{
    rf_cause *causes = self->location_table ? NULL : read_causes(self);

    read_wait_rows(self, &rf_waits_schema, causes);
    if (rf_h5_has_group(self->file, rf_delays_schema.name)) {
        read_wait_rows(self, &rf_delays_schema, causes);
    }
    free(causes);
}

static void read_clocks(rf_h5_reader *file, rf_trace_stats *trace_stats)
{
    rf_records rows = rf_records_open_all(file, &rf_clocks_schema);
    rf_clocks_record record;

    rf_records_require(&rows, rows.unread.end == 1);
    while (rf_records_next(&rows, &record)) {
        trace_stats->clocks = record.clocks;
        trace_stats->clocks.method = rf_clock_method_from_name(record.method);
        trace_stats->matches = record.matches;
    }
}

static void read_sizes(rf_h5_reader *file, rf_message_sizes *sizes)
{
    rf_records rows = rf_records_open_all(file, &rf_message_sizes_schema);
    rf_message_size_record record;

    while (rf_records_next(&rows, &record)) {
        if (rf_records_require(&rows, record.least >= 0 && record.least < 0x1p64)) {
            size_t size_class = rf_size_class_of((uint64_t)record.least);

            sizes->counts[size_class] += record.count;
            sizes->bytes[size_class] += record.bytes;
        }
    }
}

static void read_gains(const rf_summary_reader *self, rf_gains *gains)
{
    rf_records rows = rf_records_open_all(self->file, &rf_gains_schema);
    rf_gain_record record;

    gains->count = 0;
    while (rf_records_next(&rows, &record)) {
        rf_remedy *remedy = &record.gain.remedy;
        bool is_valid = isfinite(record.gain.seconds) &&
                        (remedy->region == RF_NONE || remedy->region < self->region_count);

        /* A later version may know further remedies. */
        remedy->kind = rf_gains_remedy_from_name(record.remedy);
        if (rf_records_require(&rows, is_valid) && remedy->kind != RF_REMEDY_NONE &&
            gains->count < RF_MAX_GAINS) {
            remedy->region = id_of(self->regions, remedy->region);
            gains->items[gains->count++] = record.gain;
        }
    }
}

static void read_timeline(const rf_summary_reader *self, rf_timeline *timeline)
{
    rf_h5_reader *file = self->file;
    rf_partition bins = {0, rf_h5_row_count(file, "timeline")};
    size_t count = rf_h5_axis_length(file, "timeline", "region");
    rf_cell regions[RF_TIMELINE_MAX_REGIONS + 1];
    rf_cell cells[RF_TIMELINE_MAX_BINS];

    if (!rf_h5_require(
            file, bins.end > 0 && bins.end <= RF_COUNT_OF(cells) && count <= RF_COUNT_OF(regions),
            "timeline")) {
        return;
    }
    rf_h5_read_cells(file, "timeline", (rf_column){"region", RF_COLUMN_INTEGER}, 0,
                     (rf_partition){0, count}, regions);
    rf_h5_read_cells(file, "timeline", (rf_column){"end", RF_COLUMN_REAL}, 0, bins, cells);
    rf_h5_require(file, cells[0].real > 0 && isfinite(cells[0].real), "timeline");
    rf_timeline_release(timeline);
    *timeline = rf_timeline_create(cells[0].real, bins.end, count);
    for (size_t i = 0; i < count; i++) {
        if (rf_h5_require(file,
                          regions[i].integer == -1 ||
                              rf_summary_reader_is_below(regions[i].integer, self->region_count),
                          "timeline")) {
            timeline->regions[i] = id_of(self->regions, (uint32_t)regions[i].integer);
        }
        rf_h5_read_cells(file, "timeline", (rf_column){"seconds", RF_COLUMN_REAL}, i, bins, cells);
        for (size_t bin = 0; bin < bins.end; bin++) {
            rf_timeline_row(timeline, i)[bin] = cells[bin].real;
        }
    }
}

void rf_summary_reader_read_trace_stats(const rf_summary_reader *self)
{
    rf_trace_stats *trace_stats = &self->profile->trace_stats;

    trace_stats->has_waits |= rf_h5_has_group(self->file, rf_waits_schema.name);
    if (rf_h5_has_group(self->file, rf_clocks_schema.name)) {
        read_clocks(self->file, trace_stats);
    }
    if (rf_h5_has_group(self->file, rf_message_sizes_schema.name)) {
        read_sizes(self->file, &trace_stats->sizes);
    }
    if (rf_h5_has_group(self->file, rf_gains_schema.name)) {
        read_gains(self, &trace_stats->gains);
    }
    if (rf_h5_has_group(self->file, "timeline")) {
        read_timeline(self, &trace_stats->timeline);
    }
}
