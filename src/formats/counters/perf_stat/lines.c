#include "formats/counters/perf_stat/lines.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/json_report.h"
#include "formats/common/local_number.h"

#include <math.h>

enum { MAX_FIELDS = 40 };

typedef struct {
    rf_span items[MAX_FIELDS];
    size_t count;
    bool commas_are_both; /* separators and decimal marks */
} field_list;

static bool is_count(rf_span field)
{
    int64_t value;

    return rf_number_parse_integer(field, &value) && value >= 0;
}

static bool parse_value(rf_span field, double *value)
{
    *value = NAN;
    return rf_span_starts_with(field, "<not ") || rf_local_number_parse(field, value);
}

static bool is_name(rf_span field)
{
    double ignored;

    return field.length > 0 && !parse_value(field, &ignored);
}

static rf_span join(const field_list *fields, size_t first, size_t last)
{
    return rf_span_between(fields->items[first].start, rf_span_end(fields->items[last]));
}

static bool is_percentage(rf_span field)
{
    double value;

    return field.length > 3 && !rf_is_digit(field.start[field.length - 3]) &&
           rf_local_number_parse(field, &value) && value >= 0 && value <= 100;
}

/* The running time and its percentage follow the event. Returns the first's place, or 0. */
static size_t find_running_time(field_list *fields, bool may_be_split)
{
    for (size_t i = 3; i + 1 < fields->count; i++) {
        /* With -G, the field of an event that has no cgroup is empty. */
        rf_span name = fields->items[i - 1 - (i > 3 && fields->items[i - 1].length == 0)];

        if (!is_name(name) || !is_count(fields->items[i])) {
            continue;
        }
        fields->commas_are_both =
            may_be_split && i + 2 < fields->count && is_percentage(join(fields, i + 1, i + 2));
        if (fields->commas_are_both || is_percentage(fields->items[i + 1])) {
            return i;
        }
    }
    return 0;
}

/* Before the value: [TIME] [PLACE [CPUS]] */
static bool parse_prefix(const field_list *fields, size_t count, rf_stat_line *line)
{
    size_t next = 0;

    if (count > 0 && rf_local_number_parse(fields->items[0], &line->interval_end)) {
        next++;
    }
    if (next < count) {
        line->place = fields->items[next];
    }
    return count - next <= 2 && (next == count || is_name(line->place));
}

/* The terms between an event's slashes may hold the separator. One further field is the cgroup. */
static void parse_event(const field_list *fields, size_t first, size_t end, rf_stat_line *line)
{
    rf_span start = fields->items[first];
    const char *slash = rf_span_find(start, "/");
    bool is_open =
        slash && slash == rf_span_find_last(start, "/") && !rf_span_starts_with(start, "mem:");
    size_t last = first;

    while (is_open && last + 1 < end) {
        is_open = !rf_span_find(fields->items[++last], "/");
    }
    if (last + 2 == end) {
        line->cgroup = fields->items[--end];
    }
    line->event = join(fields, first, end - 1);
}

static bool parse_fields(const field_list *fields, size_t end, rf_stat_line *line)
{
    /* With -r, the spread follows the event. */
    if (rf_span_ends_with(fields->items[end - 1], "%")) {
        end -= 1 + fields->commas_are_both;
    }
    for (size_t at = 0; at + 2 < end; at++) {
        rf_span unit = fields->items[at + 1];

        if (!parse_value(fields->items[at], &line->value) || (unit.length > 0 && !is_name(unit)) ||
            !is_name(fields->items[at + 2])) {
            continue;
        }
        line->unit = unit;
        line->has_decimals =
            rf_span_find(fields->items[at], ".") || rf_span_find(fields->items[at], ",");
        parse_event(fields, at + 2, end, line);
        if (fields->commas_are_both && at > 0 && fields->items[at].length == 2 &&
            is_count(fields->items[at - 1]) && (unit.length > 0 || at == 1)) {
            parse_value(join(fields, at - 1, at), &line->value);
            line->has_decimals = true;
            at--;
        }
        return parse_prefix(fields, at, line);
    }
    return false;
}

/* A spreadsheet may have put the field in quotes, which may also hold the separator. */
static bool next_field(rf_span *rest, const char *separator, rf_span *field)
{
    rf_span inside = *rest;
    const char *closing =
        rest->start && rf_span_skip(&inside, "\"") ? rf_span_find(inside, "\"") : NULL;

    if (!closing) {
        return rf_span_next_field(rest, separator, field);
    }
    rf_span behind;

    *rest = rf_span_between(closing + 1, rf_span_end(inside));
    *field = rf_span_between(inside.start, closing);
    return rf_span_next_field(rest, separator, &behind) && rf_span_trim(behind).length == 0;
}

bool rf_perf_stat_lines_parse_csv(rf_span text, rf_stat_line *line)
{
    static const char *const separators[] = {";", "\t", "|", ",", " "};

    for (size_t i = 0; i < RF_COUNT_OF(separators); i++) {
        field_list fields = {0};
        rf_span rest = text;

        for (rf_span field;
             fields.count < MAX_FIELDS && next_field(&rest, separators[i], &field);) {
            fields.items[fields.count++] = rf_span_trim(field);
        }
        size_t end = find_running_time(&fields, *separators[i] == ',');

        *line = (rf_stat_line){.interval_end = NAN};
        if (end > 0 && parse_fields(&fields, end, line)) {
            return rf_number_parse_real(fields.items[end], &line->running_time) &&
                   rf_local_number_parse(join(&fields, end + 1, end + 1 + fields.commas_are_both),
                                         &line->running_percent);
        }
    }
    return false;
}

/* In some locales perf writes decimal commas even here. */
static json_t *load_json_line(rf_span text, rf_buffer *scratch)
{
    bool is_quoted = false;
    rf_error ignored;

    scratch->length = 0;
    rf_buffer_append(scratch, text.start, text.length);
    for (size_t i = 1; i + 1 < text.length; i++) {
        is_quoted ^= text.start[i] == '"';
        if (!is_quoted && text.start[i] == ',' && rf_is_digit(text.start[i + 1])) {
            scratch->data[i] = '.';
        }
    }
    return rf_json_report_find_object(rf_buffer_span(scratch), &ignored);
}

static rf_span find_place(const json_t *object)
{
    static const char *const keys[] = {"cpu",     "thread", "core",   "cache",
                                       "cluster", "die",    "socket", "node"};

    for (size_t i = 0; i < RF_COUNT_OF(keys); i++) {
        if (json_object_get(object, keys[i])) {
            return rf_json_report_member_text(object, keys[i]);
        }
    }
    return rf_span_of("");
}

bool rf_perf_stat_lines_parse_json(rf_span text, rf_buffer *storage, rf_stat_line *line)
{
    if (!rf_span_starts_with(text, "{") || !rf_span_find(text, "\"counter-value\"")) {
        return false;
    }
    json_t *object = load_json_line(text, storage);
    rf_span *texts[] = {&line->place, &line->unit, &line->event, &line->cgroup};

    *line = (rf_stat_line){NAN,
                           find_place(object),
                           NAN,
                           rf_json_report_member_text(object, "unit"),
                           rf_json_report_member_text(object, "event"),
                           rf_json_report_member_text(object, "cgroup"),
                           .running_percent = 100};
    rf_json_report_real(json_object_get(object, "event-runtime"), &line->running_time);
    rf_json_report_real(json_object_get(object, "pcnt-running"), &line->running_percent);
    rf_json_report_real(json_object_get(object, "interval"), &line->interval_end);
    if (!rf_json_report_real(json_object_get(object, "counter-value"), &line->value)) {
        line->value = NAN;
    }
    storage->length = 0;
    char *kept = rf_buffer_extend(storage, line->place.length + line->unit.length +
                                               line->event.length + line->cgroup.length);

    for (size_t i = 0; i < RF_COUNT_OF(texts); i++) {
        texts[i]->start = memcpy(kept, texts[i]->start, texts[i]->length);
        kept += texts[i]->length;
    }
    json_decref(object);
    return line->event.length > 0;
}

bool rf_perf_stat_lines_is_ratio(rf_span text)
{
    if (rf_span_starts_with(text, "{")) {
        return rf_span_ends_with(text, "}") && !rf_span_find(text, "\"counter-value\"");
    }
    /* The fields of the value, the unit and the event are empty. */
    return rf_span_find(text, ",,,,") || rf_span_find(text, ";;;;") ||
           rf_span_find(text, "\"\",\"\",\"\"");
}

/* Some locales group digits by blanks. */
static bool take_number(rf_span *rest, char decimal_mark, double *value)
{
    const char *end = rf_span_end(*rest);
    const char *at = rest->start;

    if (rf_span_skip(rest, "<not supported>") || rf_span_skip(rest, "<not counted>")) {
        *value = NAN;
        return true;
    }
    while (at < end && (!rf_is_blank(*at) || (*at == ' ' && at + 1 < end && rf_is_digit(at[1])))) {
        at++;
    }
    if (!rf_local_number_parse_grouped(rf_span_between(rest->start, at), decimal_mark, value)) {
        return false;
    }
    *rest = rf_span_between(at, end);
    return true;
}

static rf_span cut_at(rf_span text, const char *mark)
{
    const char *at = rf_span_find(text, mark);

    return at ? rf_span_between(text.start, at) : text;
}

/* The report's last lines are named as GNU time's figures are. */
static bool parse_closing_line(rf_span rest, rf_stat_line *line)
{
    static const char *const names[][2] = {{"seconds time elapsed", "duration_time"},
                                           {"seconds user", "user_time"},
                                           {"seconds sys", "system_time"}};

    for (size_t i = 0; i < RF_COUNT_OF(names); i++) {
        if (rf_span_find(rest, names[i][0])) {
            line->unit = rf_span_of("s");
            line->event = rf_span_of(names[i][1]);
            return true;
        }
    }
    return false;
}

/* [UNIT] EVENT [CGROUP]. A unit follows the number after one blank, and is otherwise padding. */
static bool parse_names(rf_span rest, rf_stat_line *line)
{
    static const char *const units[] = {"msec", "ns", "Joules", "MiB"};
    bool has_unit = rest.length > 1 && !rf_is_blank(rest.start[1]);
    rf_span words[4];
    size_t count = 0;

    while (count < RF_COUNT_OF(words) && rf_span_next_word(&rest, &words[count])) {
        count++;
    }
    if (count == 0 || count == RF_COUNT_OF(words)) {
        return false;
    }
    for (size_t i = 0; i < RF_COUNT_OF(units); i++) {
        has_unit |= rf_span_is(words[0], units[i]);
    }
    has_unit = has_unit && count > 1 && words[1].start[0] != '/';
    if (has_unit) {
        line->unit = words[0];
    }
    line->event = words[has_unit];
    if (count == 2U + has_unit) {
        line->cgroup = words[count - 1];
    }
    return count <= 2U + has_unit;
}

/* An event that did not run all the time ends its line with "(54.21%)". */
static double find_running_percent(rf_span text)
{
    const char *opening = rf_span_drop_suffix(&text, "%)") ? rf_span_find_last(text, "(") : NULL;
    double percent;

    return opening && rf_local_number_parse(
                          rf_span_trim(rf_span_between(opening + 1, rf_span_end(text))), &percent)
               ? percent
               : 100;
}

bool rf_perf_stat_lines_parse_text(rf_span text, char decimal_mark, bool has_intervals,
                                   rf_stat_line *line)
{
    rf_span rest = cut_at(cut_at(cut_at(text, "#"), " ("), " [");
    rf_span word;
    double next;

    *line = (rf_stat_line){.interval_end = NAN, .running_percent = find_running_percent(text)};
    if (has_intervals &&
        !(rf_span_next_word(&rest, &word) && rf_local_number_parse(word, &line->interval_end))) {
        return false;
    }
    rf_span number = rest = rf_span_trim(rest);

    if (!take_number(&rest, decimal_mark, &line->value)) {
        rf_span_next_word(&rest, &line->place);
        number = rest = rf_span_trim(rest);
        if (!take_number(&rest, decimal_mark, &line->value)) {
            return false;
        }
        /* After a socket or core comes its number of CPUs. */
        rf_span further = rf_span_trim(rest);

        if (take_number(&further, decimal_mark, &next)) {
            line->value = next;
            rest = further;
        }
    }
    line->has_decimals =
        memchr(number.start, decimal_mark, (size_t)(rest.start - number.start)) != NULL;
    return parse_closing_line(rest, line) || parse_names(rest, line);
}

char rf_perf_stat_lines_find_decimal_mark(rf_span text)
{
    static const char *const units[] = {" seconds time elapsed", " msec ", " insn per cycle",
                                        " CPUs utilized", "/sec"};

    for (size_t i = 0; i < RF_COUNT_OF(units); i++) {
        const char *at = rf_span_find(text, units[i]);

        while (at && at > text.start && *--at != '\n') {
            if (*at == '.' || *at == ',') {
                return *at;
            }
        }
    }
    return '.';
}
