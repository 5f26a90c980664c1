#include "formats/counters/perf_stat/perf_stat.h"

#include "base/memory.h"
#include "formats/common/perf_event.h"
#include "formats/counters/common/counter_report.h"
#include "formats/counters/perf_stat/detect.h"
#include "formats/counters/perf_stat/hybrid.h"
#include "formats/counters/perf_stat/lines.h"

#include <math.h>

typedef enum { NO_TABLE, TOTALS_TABLE, INTERVALS_TABLE } table_kind;

/* An event of a hybrid processor, which has a line for each kind of core. */
typedef struct {
    uint32_t location;
    rf_stat_line line; /* the first, under the common name */
    rf_hybrid_count count;
} hybrid_event;

/* One run of perf stat. */
typedef struct {
    rf_strings counted; /* "PLACE EVENT", outside intervals */
    rf_strings places;  /* numbered as threads */
    rf_strings texts;
    rf_strings hybrid_keys; /* one for each of `hybrids` */
    hybrid_event *hybrids;
    size_t hybrid_capacity;
    rf_span command;
    double last_interval_end;
    bool has_heading;
    bool has_elapsed;
} report;

typedef struct {
    rf_counter_report *counter_report;
    rf_rank_text rank_text;
    report current;
    table_kind table; /* of the text form */
    bool is_past_counts;
    char decimal_mark;
    rf_buffer storage;
    rf_buffer key;
    rf_buffer name;
} reader;

static uint32_t entry_of(reader *self, uint32_t location)
{
    return rf_counter_report_named_entry(self->counter_report, location, RF_NONE,
                                         rf_span_of(RF_WHOLE_PROGRAM));
}

/* A cgroup's count includes those of the cgroups below it, as a caller's does. */
static uint32_t entry_of_cgroup(reader *self, uint32_t location, rf_span cgroup)
{
    uint32_t entry = entry_of(self, location);

    if (cgroup.length == 0) {
        return entry;
    }
    rf_profile_raise_tree_kind(rf_counter_report_profile(self->counter_report), RF_TREE_EXACT);
    entry = rf_counter_report_named_entry(self->counter_report, location, entry, rf_span_of("/"));
    self->name.length = 0;
    for (rf_span part; rf_span_next_field(&cgroup, "/", &part);) {
        if (part.length > 0) {
            rf_buffer_print(&self->name, "/%.*s", (int)part.length, part.start);
            entry = rf_counter_report_named_entry(self->counter_report, location, entry,
                                                  rf_buffer_span(&self->name));
        }
    }
    return entry;
}

/* Old versions print a clock in milliseconds with decimals, and recent ones in nanoseconds. */
static rf_span unit_of(const rf_stat_line *line)
{
    if (line->unit.length > 0 || !rf_perf_event_is_clock(line->event)) {
        return line->unit;
    }
    return rf_span_of(line->has_decimals ? "msec" : "ns");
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
        if (rf_span_is(unit_of(&line), time_units[i].name)) {
            line.value /= time_units[i].per_second;
            is_time = true;
        }
    }
    if (is_time && rf_span_starts_with(line.event, "duration_time")) {
        line.event = rf_span_of(RF_TIME);
        self->current.has_elapsed = true;
    }
    uint32_t metric =
        rf_counter_report_metric(self->counter_report, line.event, is_time ? "s" : unit);

    rf_counter_report_add(self->counter_report, entry_of_cgroup(self, location, line.cgroup),
                          metric, line.value);
    free(unit);
}

static void add_count(reader *self, uint32_t location, rf_stat_line line)
{
    if (!isnan(line.value)) {
        add_value(self, location, line);
    } else if (isnan(line.interval_end)) {
        rf_counter_report_describe(self->counter_report, location, "not_counted", line.event);
    }
}

static void add_hybrid_counts(reader *self)
{
    report *done = &self->current;
    bool counts_cpus =
        rf_span_is(done->command, "system wide") || rf_span_starts_with(done->command, "CPU(s) ");

    for (size_t i = 0; i < done->hybrid_keys.count; i++) {
        hybrid_event *event = &done->hybrids[i];

        event->line.value = rf_hybrid_count_value(&event->count, counts_cpus);
        add_count(self, event->location, event->line);
    }
    rf_strings_release(&done->hybrid_keys);
    rf_strings_release(&done->texts);
    free(done->hybrids);
}

static void finish_report(reader *self)
{
    report *done = &self->current;

    add_hybrid_counts(self);
    for (size_t thread = 0; thread < done->places.count; thread++) {
        uint32_t location =
            rf_counter_report_location(self->counter_report, self->rank_text.rank, (int32_t)thread);

        rf_counter_report_add_calls(self->counter_report, entry_of(self, location), 1);
        rf_counter_report_set_name(self->counter_report, location, done->places.items[thread]);
        rf_counter_report_describe(self->counter_report, location, "counted_on",
                                   done->places.items[thread]);
        rf_counter_report_describe(self->counter_report, location, "measured_command",
                                   done->command);
        if (thread == 0 && !done->has_elapsed && done->last_interval_end > 0) {
            add_value(self, location,
                      (rf_stat_line){.value = done->last_interval_end,
                                     .unit = rf_span_of("s"),
                                     .event = rf_span_of(RF_TIME)});
        }
    }
    if (self->table == TOTALS_TABLE && !done->has_elapsed) {
        rf_counter_report_damage(self->counter_report, RF_INPUT_CUT, done->command.start,
                                 "this report ends before its elapsed time");
    }
    self->rank_text.rank += !self->rank_text.has_rank && done->places.count > 0;
    self->table = NO_TABLE;
    self->is_past_counts = false;
    rf_strings_release(&done->counted);
    rf_strings_release(&done->places);
    *done = (report){0};
}

/* What tells a count from the others of its report. It is valid until the next call. */
static rf_span key_of(reader *self, rf_stat_line line)
{
    rf_span event =
        rf_span_starts_with(line.event, "duration_time") ? rf_span_of(RF_TIME) : line.event;
    const rf_span parts[] = {line.place, event, line.cgroup};

    self->key.length = 0;
    rf_buffer_append(&self->key, &line.interval_end, sizeof line.interval_end);
    for (size_t i = 0; i < RF_COUNT_OF(parts); i++) {
        rf_buffer_print(&self->key, " %.*s", (int)parts[i].length,
                        parts[i].length > 0 ? parts[i].start : "");
    }
    return rf_buffer_span(&self->key);
}

/* The event's number in this report, which is the last one only if the event is new. */
static uint32_t note_event(reader *self, rf_stat_line line)
{
    return rf_strings_add(&self->current.counted, key_of(self, line));
}

static rf_span keep(report *current, rf_span text)
{
    return text.length > 0 ? rf_span_of(rf_strings_keep(&current->texts, text)) : rf_span_of("");
}

/* The other kinds of core may follow anywhere in the report. */
static void hold_hybrid_count(reader *self, uint32_t location, rf_stat_line line)
{
    report *current = &self->current;
    size_t known = current->hybrid_keys.count;
    uint32_t id = rf_strings_add(&current->hybrid_keys, key_of(self, line));

    if (id == known) {
        RF_RESERVE(current->hybrids, current->hybrid_capacity, known + 1);
        current->hybrids[id] = (hybrid_event){location,
                                              {.interval_end = line.interval_end,
                                               .unit = keep(current, line.unit),
                                               .event = keep(current, line.event),
                                               .cgroup = keep(current, line.cgroup)}};
    }
    rf_hybrid_count_add(&current->hybrids[id].count, &line);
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
    uint32_t location =
        rf_counter_report_location(self->counter_report, self->rank_text.rank, (int32_t)thread);

    current->last_interval_end = fmax(current->last_interval_end, line.interval_end);
    rf_span common_name = rf_perf_event_on_any_core(line.event, &self->name);

    if (common_name.start == line.event.start) {
        add_count(self, location, line);
    } else {
        line.event = common_name;
        hold_hybrid_count(self, location, line);
    }
}

static bool take_heading(reader *self, rf_span line)
{
    const char *heading = rf_span_find(line, RF_STAT_HEADING);

    if (rf_stat_is_intervals_heading(line)) {
        self->table = INTERVALS_TABLE;
    } else if (heading && self->table == INTERVALS_TABLE) {
        self->table = NO_TABLE; /* the totals repeat the intervals */
    } else if (heading) {
        rf_span command = rf_span_between(heading + strlen(RF_STAT_HEADING), rf_span_end(line));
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
        return rf_perf_stat_lines_parse_json(text, &self->storage, line) ||
               rf_perf_stat_lines_parse_csv(text, line);
    }
    /* After the elapsed time, only its parts still belong to the report. */
    if (self->is_past_counts && !rf_span_find(text, " seconds ")) {
        return false;
    }
    self->is_past_counts |= rf_span_find(text, " seconds time elapsed") != NULL;
    return rf_perf_stat_lines_parse_text(text, self->decimal_mark, self->table == INTERVALS_TABLE,
                                         line);
}

/* Unless perf wrote to a file of its own, such a line may well be the program's. */
static bool is_broken_count(const reader *self, rf_span text, bool is_unfinished)
{
    bool is_perfs = self->current.has_heading || (is_unfinished && self->current.places.count > 0);

    return self->table == NO_TABLE && is_perfs &&
           (rf_is_digit(text.start[text.start[0] == '"']) || text.start[0] == '{') &&
           strcspn(text.start, ",;{") < text.length && !rf_perf_stat_lines_is_ratio(text);
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    reader self = {counter_report, rank_text,
                   .decimal_mark = rf_perf_stat_lines_find_decimal_mark(rank_text.text)};

    for (rf_span rest = rank_text.text, text; rf_span_next_line(&rest, &text);) {
        rf_stat_line line;
        bool is_unfinished = rf_span_end(text) == rf_span_end(rank_text.text);

        text = rf_span_trim(text);
        if (text.length == 0 || take_heading(&self, text)) {
            continue;
        }
        if (parse_count(&self, text, &line)) {
            take_count(&self, line);
        } else if (is_broken_count(&self, text, is_unfinished)) {
            rf_counter_report_damage(counter_report, RF_INPUT_CUT, text.start,
                                     "a count is cut, or not as perf writes it");
        }
    }
    finish_report(&self);
    rf_buffer_release(&self.storage);
    rf_buffer_release(&self.key);
    rf_buffer_release(&self.name);
}

static const rf_counter_report_parser parser = {
    .recognises = rf_stat_recognises,
    .parse = parse,
    .expected = "a report of perf stat with at least one counted event",
    .tool = "perf-stat",
};

static rf_claim claim_content(const char *path, rf_span start)
{
    rf_claim claim = rf_counter_report_claim(&parser, path, start);
    bool is_refuted = claim.preference != RF_UNCLAIMED && rf_stat_is_refuted(path, start);

    return is_refuted ? (rf_claim){0} : claim;
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_counter_report_read(&parser, context, sources, profile, error);
}

const rf_format rf_format_perf_stat = {
    .name = "perf-stat",
    .description = "perf stat: text, CSV (-x) or JSON (-j)",
    .claim_content = claim_content,
    .recognises = rf_stat_recognises,
    .lies_in_logs = true,
    .read_profile = read_profile,
};
