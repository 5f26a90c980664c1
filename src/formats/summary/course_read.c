#include "formats/summary/course.h"

#include "base/memory.h"

#include <math.h>

static bool is_below(int64_t value, size_t limit)
{
    return value >= 0 && (uint64_t)value < limit;
}

static bool is_unknown_or_below(int64_t value, size_t limit)
{
    return value == -1 || is_below(value, limit);
}

static uint32_t id_of(const uint32_t *ids, int64_t row)
{
    return row < 0 ? RF_NONE : ids[row];
}

static rf_cause cause_of(const rf_table *locations, int64_t number, uint32_t node)
{
    if (number < 0) {
        return (rf_cause){-1, -1, node};
    }
    const rf_cell *row = rf_table_row(locations, (size_t)number);

    return (rf_cause){(int32_t)row[0].integer, (int32_t)row[1].integer, node};
}

static void read_waits(const rf_course_source *self, rf_share rows)
{
    enum { KIND, LOCATION, NODE, SECONDS, CAUSE_LOCATION, CAUSE_NODE };
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"location", RF_COLUMN_INTEGER},
        {"node", RF_COLUMN_INTEGER},
        {"seconds", RF_COLUMN_REAL},
        {"cause_location", RF_COLUMN_INTEGER},
        {"cause_node", RF_COLUMN_INTEGER},
    };
    static const rf_column names[] = {{"rank", RF_COLUMN_INTEGER}, {"thread", RF_COLUMN_INTEGER}};
    rf_table locations = rf_h5_read_table(self->file, "locations", names, RF_COUNT_OF(names));
    rf_table table = rf_h5_read_rows(self->file, "waits", columns, RF_COUNT_OF(columns), rows);

    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);
        size_t number = (size_t)row[LOCATION].integer;
        rf_wait wait = {.seconds = row[SECONDS].real};
        bool is_valid =
            number >= self->own.first && number < self->own.end && wait.seconds >= 0 &&
            is_below(row[NODE].integer, self->node_count) &&
            is_unknown_or_below(row[CAUSE_LOCATION].integer, rf_table_row_count(&locations)) &&
            is_unknown_or_below(row[CAUSE_NODE].integer, self->node_count);

        /* A later version may know further kinds. */
        if (rf_h5_require(self->file, is_valid, "waits") &&
            rf_wait_kind_from_name(row[KIND].text, &wait.kind)) {
            wait.node = self->nodes[row[NODE].integer];
            wait.cause = cause_of(&locations, row[CAUSE_LOCATION].integer,
                                  id_of(self->nodes, row[CAUSE_NODE].integer));
            rf_waits_add(
                &self->profile->locations[self->first_added + number - self->own.first].waits,
                wait);
        }
    }
    rf_table_release(&table);
    rf_table_release(&locations);
    self->profile->course.has_waits = true;
}

static void read_clocks(rf_h5_reader *file, rf_course *course)
{
    enum { METHOD, VIOLATIONS, LEFT, WORST, SHIFT, MESSAGES, SENDS, RECEIVES, COLLECTIVES };
    static const rf_column columns[] = {
        {"method", RF_COLUMN_TEXT},
        {"violations", RF_COLUMN_INTEGER},
        {"violations_left", RF_COLUMN_INTEGER},
        {"worst_violation", RF_COLUMN_REAL},
        {"largest_shift", RF_COLUMN_REAL},
        {"matched_messages", RF_COLUMN_INTEGER},
        {"unmatched_sends", RF_COLUMN_INTEGER},
        {"unmatched_receives", RF_COLUMN_INTEGER},
        {"incomplete_collectives", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_h5_read_table(file, "clocks", columns, RF_COUNT_OF(columns));

    if (rf_h5_require(file, rf_table_row_count(&table) == 1, "clocks")) {
        const rf_cell *row = rf_table_row(&table, 0);

        course->clocks = (rf_clock_facts){
            rf_clock_method_from_name(row[METHOD].text), (uint64_t)row[VIOLATIONS].integer,
            (uint64_t)row[LEFT].integer, row[WORST].real, row[SHIFT].real};
        course->matches =
            (rf_match_counts){(uint64_t)row[MESSAGES].integer, (uint64_t)row[SENDS].integer,
                              (uint64_t)row[RECEIVES].integer, (uint64_t)row[COLLECTIVES].integer};
    }
    rf_table_release(&table);
}

static void read_sizes(rf_h5_reader *file, rf_message_sizes *sizes)
{
    enum { LEAST, COUNT, BYTES };
    static const rf_column columns[] = {
        {"least", RF_COLUMN_REAL},
        {"count", RF_COLUMN_INTEGER},
        {"bytes", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_h5_read_table(file, "message_sizes", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);

        if (rf_h5_require(file, row[LEAST].real >= 0 && row[LEAST].real < 0x1p64,
                          "message_sizes")) {
            size_t size_class = rf_size_class_of((uint64_t)row[LEAST].real);

            sizes->counts[size_class] += (uint64_t)row[COUNT].integer;
            sizes->bytes[size_class] += (uint64_t)row[BYTES].integer;
        }
    }
    rf_table_release(&table);
}

static void read_timeline(const rf_course_source *self, rf_timeline *timeline)
{
    rf_h5_reader *file = self->file;
    rf_share bins = {0, rf_h5_row_count(file, "timeline")};
    size_t count = rf_h5_axis_length(file, "timeline", "region");
    rf_cell regions[RF_TIMELINE_MOST_REGIONS + 1];
    rf_cell cells[RF_TIMELINE_MOST_BINS];

    if (!rf_h5_require(
            file, bins.end > 0 && bins.end <= RF_COUNT_OF(cells) && count <= RF_COUNT_OF(regions),
            "timeline")) {
        return;
    }
    rf_h5_read_cells(file, "timeline", (rf_column){"region", RF_COLUMN_INTEGER}, 0,
                     (rf_share){0, count}, regions);
    rf_h5_read_cells(file, "timeline", (rf_column){"end", RF_COLUMN_REAL}, 0, bins, cells);
    rf_h5_require(file, cells[0].real > 0 && isfinite(cells[0].real), "timeline");
    rf_timeline_release(timeline);
    *timeline = rf_timeline_create(cells[0].real, bins.end, count);
    for (size_t i = 0; i < count; i++) {
        if (rf_h5_require(file, is_unknown_or_below(regions[i].integer, self->region_count),
                          "timeline")) {
            timeline->regions[i] = id_of(self->regions, regions[i].integer);
        }
        rf_h5_read_cells(file, "timeline", (rf_column){"seconds", RF_COLUMN_REAL}, i, bins, cells);
        for (size_t bin = 0; bin < bins.end; bin++) {
            rf_timeline_row(timeline, i)[bin] = cells[bin].real;
        }
    }
}

void rf_read_course(const rf_course_source *source, rf_share wait_rows)
{
    rf_course *course = &source->profile->course;

    if (rf_h5_has_group(source->file, "waits")) {
        read_waits(source, wait_rows);
    }
    if (rf_h5_has_group(source->file, "clocks")) {
        read_clocks(source->file, course);
    }
    if (rf_h5_has_group(source->file, "message_sizes")) {
        read_sizes(source->file, &course->sizes);
    }
    if (rf_h5_has_group(source->file, "timeline")) {
        read_timeline(source, &course->timeline);
    }
}
