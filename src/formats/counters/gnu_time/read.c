#include "formats/counters/gnu_time/gnu_time.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/counters/common/counter_report.h"

#include <math.h>

enum {
    ELAPSED,
    USER,
    SYSTEM,
    PEAK_MEMORY,
    MAJOR_FAULTS,
    MINOR_FAULTS,
    WAITS,
    PREEMPTIONS,
    SWAPS,
    INPUTS,
    OUTPUTS,
    FIGURE_COUNT
};

static const struct {
    const char *metric;
    const char *unit;
    const char *label;  /* in the form of -v */
    const char *suffix; /* in the default form */
} figures[FIGURE_COUNT] = {
    {RF_TIME, "s", "Elapsed (wall clock) time (h:mm:ss or m:ss):", "elapsed"},
    {"user_time", "s", "User time (seconds):", "user"},
    {"system_time", "s", "System time (seconds):", "system"},
    {"peak_memory", "B", "Maximum resident set size (kbytes):", "maxresident"},
    {"major_faults", "", "Major (requiring I/O) page faults:", "major"},
    {"minor_faults", "", "Minor (reclaiming a frame) page faults:", "minor"},
    {"voluntary_switches", "", "Voluntary context switches:", NULL},
    {"involuntary_switches", "", "Involuntary context switches:", NULL},
    {"swaps", "", "Swaps:", "swaps"},
    {"blocks_read", "", "File system inputs:", "inputs"},
    {"blocks_written", "", "File system outputs:", "outputs"},
};

/* What time says about one command. Unknown figures are NaN. */
typedef struct {
    double values[FIGURE_COUNT];
    rf_span command;
    rf_span exit_status;
    rf_span signal;
    const char *start;
    bool lacks_last_line;
} report;

/* Reports end when the next begins, since each form ends in its own way. */
typedef struct {
    report *items;
    size_t count;
    size_t capacity;
} report_list;

static report *begin_report(report_list *list, rf_span line)
{
    RF_RESERVE(list->items, list->capacity, list->count + 1);
    report *added = &list->items[list->count++];

    *added = (report){.start = line.start};
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        added->values[i] = NAN;
    }
    return added;
}

/* The last report, if it has no times yet. */
static report *fresh_report(report_list *list, rf_span line)
{
    report *last = list->count > 0 ? &list->items[list->count - 1] : NULL;

    return last && isnan(last->values[USER]) && isnan(last->values[ELAPSED])
               ? last
               : begin_report(list, line);
}

/* SECONDS, M:SS.CC, H:MM:SS or the shell's MmS.SSSs */
static bool parse_clock(rf_span text, double *seconds)
{
    bool is_from_shell = rf_span_ends_with(text, "s");

    text.length -= is_from_shell;
    *seconds = 0;
    for (rf_span field; rf_span_next_field(&text, is_from_shell ? "m" : ":", &field);) {
        double part;

        if (!rf_local_number_parse(field, &part) || part < 0) {
            return false;
        }
        *seconds = 60 * *seconds + part;
    }
    return true;
}

/* The text after `label`, which the program's last output may precede. */
static bool find_value(rf_span line, const char *label, rf_span *value)
{
    const char *at = rf_span_find(line, label);

    if (at) {
        *value = rf_span_trim(rf_span_between(at + strlen(label), rf_span_end(line)));
    }
    return at != NULL;
}

static bool is_part_of_number(char byte)
{
    return rf_is_digit(byte) || byte == '.' || byte == ',' || byte == ':';
}

static bool find_number_before(rf_span line, const char *suffix, double *value)
{
    const char *end = rf_span_find_last(line, suffix);
    const char *start = end;

    while (start && start > line.start && is_part_of_number(start[-1])) {
        start--;
    }
    while (start && start < end && !rf_is_digit(*start)) {
        start++;
    }
    return end && parse_clock(rf_span_between(start, end), value);
}

static bool parse_default_line(report_list *list, rf_span line)
{
    bool is_first = rf_span_find(line, "system ") && rf_span_find(line, "elapsed ") &&
                    rf_span_find(line, "%CPU");

    if (!is_first && (list->count == 0 || !rf_span_find(line, "minor)pagefaults"))) {
        return false;
    }
    report *target = is_first ? fresh_report(list, line) : &list->items[list->count - 1];

    /* Ranks that share a stream may write their first lines before their second ones. */
    while (!is_first && target > list->items && target[-1].lacks_last_line) {
        target--;
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        double value;

        if (figures[i].suffix && find_number_before(line, figures[i].suffix, &value)) {
            target->values[i] = value;
        }
    }
    target->lacks_last_line = is_first;
    return true;
}

/* "TAG: USER-SYSTEM-ELAPSED". Two decimals each tell it from a date. */
static bool parse_tagged_line(report_list *list, rf_span line)
{
    static const size_t order[] = {USER, SYSTEM, ELAPSED};
    const char *colon = rf_span_find_last(line, ": ");
    double values[RF_COUNT_OF(order)];

    if (!colon) {
        return false;
    }
    rf_span rest = rf_span_trim(rf_span_between(colon + 1, rf_span_end(line)));

    for (size_t i = 0; i < RF_COUNT_OF(order); i++) {
        rf_span field;

        if (!rf_span_next_field(&rest, "-", &field) || field.length < 4 ||
            rf_is_digit(field.start[field.length - 3]) ||
            !rf_local_number_parse(field, &values[i])) {
            return false;
        }
    }
    if (rest.start) {
        return false;
    }
    report *target = fresh_report(list, line);

    for (size_t i = 0; i < RF_COUNT_OF(order); i++) {
        target->values[order[i]] = values[i];
    }
    return true;
}

/* The three lines of -p count only together, as their words are common. */
static bool parse_posix_lines(report_list *list, rf_span line, rf_span *rest)
{
    static const char *const labels[] = {[ELAPSED] = "real", [USER] = "user", [SYSTEM] = "sys"};
    double values[RF_COUNT_OF(labels)];
    rf_span after = *rest;
    rf_span next = line;

    for (size_t i = 0; i < RF_COUNT_OF(labels); i++) {
        rf_span value;

        while (i > 0 && rf_span_next_line(&after, &next) && rf_span_trim(next).length == 0) {
        }
        if (!find_value(next, labels[i], &value) || !parse_clock(value, &values[i])) {
            return false;
        }
    }
    memcpy(fresh_report(list, line)->values, values, sizeof values);
    *rest = after;
    return true;
}

static bool parse_verbose_line(report_list *list, rf_span line)
{
    rf_span value;

    if (find_value(line, "Command being timed:", &value)) {
        report *target = fresh_report(list, line);

        value.length -= rf_span_skip(&value, "\"") && rf_span_ends_with(value, "\"");
        target->command = value;
        target->lacks_last_line = true;
        return true;
    }
    if (list->count > 0 && rf_span_starts_with(line, "Exit status:")) {
        list->items[list->count - 1].lacks_last_line = false;
        return true;
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        double number;

        value = line;
        if (rf_span_skip(&value, figures[i].label) && parse_clock(rf_span_trim(value), &number) &&
            (list->count > 0 || i == USER)) {
            (i == USER ? fresh_report(list, line) : &list->items[list->count - 1])->values[i] =
                number;
            return true;
        }
    }
    return false;
}

static bool parse_failure(report_list *list, rf_span line)
{
    rf_span value;

    if (find_value(line, "Command exited with non-zero status ", &value)) {
        begin_report(list, line)->exit_status = value;
    } else if (find_value(line, "Command terminated by signal ", &value)) {
        begin_report(list, line)->signal = value;
    } else {
        return false;
    }
    return true;
}

static report_list find_reports(rf_span text)
{
    report_list list = {0};

    for (rf_span line; rf_span_next_line(&text, &line);) {
        line = rf_span_trim(line);
        (void)(parse_verbose_line(&list, line) || parse_failure(&list, line) ||
               parse_default_line(&list, line) || parse_tagged_line(&list, line) ||
               parse_posix_lines(&list, line, &text));
    }
    return list;
}

static bool recognises(rf_span text)
{
    report_list list = find_reports(text);
    bool has_times = false;

    for (size_t i = 0; i < list.count; i++) {
        has_times |= !isnan(list.items[i].values[USER]);
    }
    free(list.items);
    return has_times;
}

static void report_problems(rf_counter_report *counter_report, const report *found)
{
    if (found->signal.length > 0) {
        rf_counter_report_damage(counter_report, RF_INPUT_FAILED, found->start,
                                 "the timed command was ended by signal %.*s",
                                 (int)found->signal.length, found->signal.start);
    } else if (found->exit_status.length > 0) {
        rf_counter_report_damage(counter_report, RF_INPUT_FAILED, found->start,
                                 "the timed command exited with status %.*s",
                                 (int)found->exit_status.length, found->exit_status.start);
    }
    if (found->lacks_last_line || isnan(found->values[ELAPSED])) {
        rf_counter_report_damage(counter_report, RF_INPUT_CUT, found->start,
                                 "this report ends early");
    }
}

static void store_report(rf_counter_report *counter_report, const report *found, int32_t rank)
{
    uint32_t location = rf_counter_report_location(counter_report, rank, 0);
    uint32_t entry = rf_counter_report_named_entry(counter_report, location, RF_NONE,
                                                   rf_span_of(RF_WHOLE_PROGRAM));

    rf_counter_report_add_calls(counter_report, entry, 1);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (isnan(found->values[i])) {
            continue;
        }
        uint32_t metric = rf_counter_report_metric(counter_report, rf_span_of(figures[i].metric),
                                                   figures[i].unit);

        if (i == PEAK_MEMORY) {
            rf_counter_report_raise(counter_report, entry, metric, 1024 * found->values[i]);
        } else {
            rf_counter_report_add(counter_report, entry, metric, found->values[i]);
        }
    }
    rf_counter_report_describe(counter_report, location, "measured_command", found->command);
    rf_counter_report_describe(counter_report, location, "exit_status", found->exit_status);
    rf_counter_report_describe(counter_report, location, "signal", found->signal);
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    report_list list = find_reports(rank_text.text);
    int32_t rank = rank_text.rank;

    for (size_t i = 0; i < list.count; i++) {
        report_problems(counter_report, &list.items[i]);
        if (!isnan(list.items[i].values[USER])) {
            store_report(counter_report, &list.items[i], rank);
            rank += !rank_text.has_rank;
        }
    }
    free(list.items);
}

static const rf_counter_report_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "a report of time: the default, -p, -v, or -f 'TAG: %U-%S-%e'",
    .tool = "gnu-time",
};

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_counter_report_claim(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_counter_report_read(&parser, context, sources, profile, error);
}

const rf_format rf_format_gnu_time = {
    .name = "time",
    .description = "GNU time: the default report, -p, -v, or a tagged line",
    .claim_content = claim_content,
    .recognises = recognises,
    .lies_in_logs = true,
    .read_profile = read_profile,
};
