#include "formats/perf_stat/perf_stat.h"

#include "base/memory.h"
#include "formats/common/readings.h"
#include "formats/perf_stat/lines.h"

#include <math.h>

#define HEADING "Performance counter stats for "

typedef enum { NO_TABLE, TOTALS_TABLE, INTERVALS_TABLE } table_kind;

/* One run of perf stat. */
typedef struct {
    rf_strings counted; /* "PLACE EVENT", outside intervals */
    rf_strings places;  /* numbered as threads */
    rf_span command;
    double last_interval_end;
    bool has_heading;
    bool has_elapsed;
} report;

typedef struct {
    rf_readings *readings;
    rf_passage passage;
    report current;
    table_kind table; /* of the text form */
    bool is_past_counts;
    char decimal_mark;
    rf_buffer storage;
    rf_buffer key;
} reader;

static bool is_intervals_heading(rf_span line)
{
    return rf_span_starts_with(line, "#") && rf_span_find(line, " time ") &&
           rf_span_find(line, " counts ") && rf_span_ends_with(line, " events");
}

/* Other tables of numbers look alike, but seldom have such units and running times as well. */
static bool is_surely_csv(rf_span text)
{
    enum { SHORTEST_RUN_NS = 10000 };
    rf_stat_line line;

    return rf_parse_stat_csv(text, &line) &&
           (isnan(line.value) || line.running_time >= SHORTEST_RUN_NS) &&
           (line.unit.length == 0 || rf_span_is(line.unit, "msec") || rf_span_is(line.unit, "ns") ||
            rf_span_is(line.unit, "Joules"));
}

static bool recognises(rf_span text)
{
    if (rf_span_find(text, HEADING) || rf_span_find(text, "\"counter-value\" :")) {
        return true;
    }
    for (rf_span line; rf_span_next_line(&text, &line);) {
        if (is_intervals_heading(rf_span_trim(line)) || is_surely_csv(line)) {
            return true;
        }
    }
    return false;
}

static uint32_t entry_of(reader *self, uint32_t location)
{
    return rf_readings_named_entry(self->readings, location, RF_NONE, rf_span_of(RF_WHOLE_PROGRAM));
}

static void add_value(reader *self, uint32_t location, rf_stat_line line)
{
    static const struct {
        const char *name;
        double per_second;
    } time_units[] = {{"msec", 1e3}, {"ns", 1e9}, {"s", 1}};
    char *unit = rf_span_copy(line.unit);
    bool is_time = false;

    for (size_t i = 0; i < RF_COUNT_OF(time_units); i++) {
        if (rf_span_is(line.unit, time_units[i].name)) {
            line.value /= time_units[i].per_second;
            is_time = true;
        }
    }
    if (is_time && rf_span_starts_with(line.event, "duration_time")) {
        line.event = rf_span_of(RF_TIME);
        self->current.has_elapsed = true;
    }
    uint32_t metric = rf_readings_metric(self->readings, line.event, is_time ? "s" : unit);

    rf_readings_add(self->readings, entry_of(self, location), metric, line.value);
    free(unit);
}

static void finish_report(reader *self)
{
    report *done = &self->current;

    for (size_t thread = 0; thread < done->places.count; thread++) {
        uint32_t location =
            rf_readings_location(self->readings, self->passage.rank, (int32_t)thread);

        rf_readings_add_calls(self->readings, entry_of(self, location), 1);
        rf_readings_describe(self->readings, location, "counted_on", done->places.items[thread]);
        rf_readings_describe(self->readings, location, "measured_command", done->command);
        if (thread == 0 && !done->has_elapsed && done->last_interval_end > 0) {
            add_value(self, location,
                      (rf_stat_line){.value = done->last_interval_end,
                                     .unit = rf_span_of("s"),
                                     .event = rf_span_of(RF_TIME)});
        }
    }
    if (self->table == TOTALS_TABLE && !done->has_elapsed) {
        rf_readings_report(self->readings, RF_INPUT_CUT, done->command.start,
                           "this report ends before its elapsed time");
    }
    self->passage.rank += !self->passage.has_rank && done->places.count > 0;
    self->table = NO_TABLE;
    self->is_past_counts = false;
    rf_strings_release(&done->counted);
    rf_strings_release(&done->places);
    *done = (report){0};
}

/* The event's number in this report, which is the last one only if the event is new. */
static uint32_t note_event(reader *self, rf_stat_line line)
{
    rf_span event =
        rf_span_starts_with(line.event, "duration_time") ? rf_span_of(RF_TIME) : line.event;

    self->key.length = 0;
    rf_buffer_append(&self->key, &line.interval_end, sizeof line.interval_end);
    rf_buffer_print(&self->key, "%.*s %.*s", (int)line.place.length,
                    line.place.length > 0 ? line.place.start : "", (int)event.length, event.start);
    return rf_strings_add(&self->current.counted, rf_buffer_span(&self->key));
}

/* An event that is in several groups is counted once. Without headings, a repeat is a new report.
 */
static bool is_new_count(reader *self, rf_stat_line line)
{
    size_t known = self->current.counted.count;
    uint32_t number = note_event(self, line);

    if (number == 0 && known > 0 && !self->current.has_heading) {
        finish_report(self);
        note_event(self, line);
        return true;
    }
    return number == known;
}

static void take_count(reader *self, rf_stat_line line)
{
    bool repeats_intervals = isnan(line.interval_end) && self->current.last_interval_end > 0;

    if (repeats_intervals || !is_new_count(self, line)) {
        return;
    }
    report *current = &self->current;
    uint32_t thread =
        line.place.length == 0 && current->places.count > 0
            ? 0
            : rf_strings_add(&current->places, line.place.length > 0 ? line.place : rf_span_of(""));
    uint32_t location = rf_readings_location(self->readings, self->passage.rank, (int32_t)thread);

    current->last_interval_end = fmax(current->last_interval_end, line.interval_end);
    if (!isnan(line.value)) {
        add_value(self, location, line);
    } else if (isnan(line.interval_end)) {
        rf_readings_describe(self->readings, location, "not_counted", line.event);
    }
}

static bool take_heading(reader *self, rf_span line)
{
    const char *heading = rf_span_find(line, HEADING);

    if (is_intervals_heading(line)) {
        self->table = INTERVALS_TABLE;
    } else if (heading && self->table == INTERVALS_TABLE) {
        self->table = NO_TABLE; /* the totals repeat the intervals */
    } else if (heading) {
        rf_span command = rf_span_between(heading + strlen(HEADING), rf_span_end(line));
        const char *quote = rf_span_skip(&command, "'") ? rf_span_find_last(command, "'") : NULL;

        finish_report(self);
        self->table = TOTALS_TABLE;
        self->current.command = quote ? rf_span_between(command.start, quote) : command;
    } else if (rf_span_starts_with(line, "# started on ")) {
        finish_report(self);
    } else {
        return false;
    }
    self->current.has_heading = true;
    return true;
}

static bool parse_count(reader *self, rf_span text, rf_stat_line *line)
{
    if (self->table == NO_TABLE) {
        return rf_parse_stat_json(text, &self->storage, line) || rf_parse_stat_csv(text, line);
    }
    /* After the elapsed time, only its parts still belong to the report. */
    if (self->is_past_counts && !rf_span_find(text, " seconds ")) {
        return false;
    }
    self->is_past_counts |= rf_span_find(text, " seconds time elapsed") != NULL;
    return rf_parse_stat_text(text, self->decimal_mark, self->table == INTERVALS_TABLE, line);
}

/* Unless perf wrote to a file of its own, such a line may well be the program's. */
static bool is_broken_count(const reader *self, rf_span text, bool is_unfinished)
{
    bool is_perfs = self->current.has_heading || (is_unfinished && self->current.places.count > 0);

    return self->table == NO_TABLE && is_perfs &&
           (rf_is_digit(text.start[text.start[0] == '"']) || text.start[0] == '{') &&
           strcspn(text.start, ",;{") < text.length;
}

static void parse(rf_readings *readings, rf_passage passage)
{
    reader self = {readings, passage, .decimal_mark = rf_find_stat_decimal_mark(passage.text)};

    for (rf_span rest = passage.text, text; rf_span_next_line(&rest, &text);) {
        rf_stat_line line;
        bool is_unfinished = rf_span_end(text) == rf_span_end(passage.text);

        text = rf_span_trim(text);
        if (text.length == 0 || take_heading(&self, text)) {
            continue;
        }
        if (parse_count(&self, text, &line)) {
            take_count(&self, line);
        } else if (is_broken_count(&self, text, is_unfinished)) {
            rf_readings_report(readings, RF_INPUT_CUT, text.start,
                               "a count is cut, or not as perf writes it");
        }
    }
    finish_report(&self);
    rf_buffer_release(&self.storage);
    rf_buffer_release(&self.key);
}

static const rf_readings_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "a report of perf stat with at least one counted event",
    .tool = "perf-stat",
};

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_claim_readings(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_read_readings(&parser, context, sources, profile, error);
}

const rf_format rf_format_perf_stat = {
    .name = "perf-stat",
    .description = "perf stat: text, CSV (-x) or JSON (-j)",
    .claim_content = claim_content,
    .recognises = recognises,
    .lies_in_logs = true,
    .read_profile = read_profile,
};
