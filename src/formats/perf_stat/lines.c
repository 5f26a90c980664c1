#include "formats/perf_stat/lines.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/common/messy_json.h"

#include <math.h>

enum { MOST_FIELDS = 40 };

typedef struct {
    rf_span items[MOST_FIELDS];
    size_t count;
    bool commas_are_both; /* separators and decimal marks */
} field_list;

static bool is_count(rf_span field)
{
    int64_t value;

    return rf_parse_integer(field, &value) && value >= 0;
}

static bool parse_value(rf_span field, double *value)
{
    *value = NAN;
    return rf_span_starts_with(field, "<not ") || rf_parse_local_real(field, value);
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
           rf_parse_local_real(field, &value) && value >= 0 && value <= 100;
}

/* The running time and its percentage follow the event. Returns the first's place, or 0. */
static size_t find_running_time(field_list *fields, bool may_be_split)
{
    for (size_t i = 3; i + 1 < fields->count; i++) {
        if (!is_name(fields->items[i - 1]) || !is_count(fields->items[i])) {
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

    if (count > 0 && rf_parse_local_real(fields->items[0], &line->interval_end)) {
        next++;
    }
    if (next < count) {
        line->place = fields->items[next];
    }
    return count - next <= 2 && (next == count || is_name(line->place));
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
        line->event = join(fields, at + 2, end - 1);
        if (fields->commas_are_both && at > 0 && fields->items[at].length == 2 &&
            is_count(fields->items[at - 1]) && (unit.length > 0 || at == 1)) {
            parse_value(join(fields, at - 1, at), &line->value);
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

bool rf_parse_stat_csv(rf_span text, rf_stat_line *line)
{
    static const char *const separators[] = {";", "\t", "|", ",", " "};

    for (size_t i = 0; i < RF_COUNT_OF(separators); i++) {
        field_list fields = {0};
        rf_span rest = text;

        for (rf_span field;
             fields.count < MOST_FIELDS && next_field(&rest, separators[i], &field);) {
            fields.items[fields.count++] = rf_span_trim(field);
        }
        size_t end = find_running_time(&fields, *separators[i] == ',');

        *line = (rf_stat_line){.interval_end = NAN};
        if (end > 0 && parse_fields(&fields, end, line)) {
            return rf_parse_real(fields.items[end], &line->running_time);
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
    return rf_json_find_object(rf_buffer_span(scratch), &ignored);
}

static rf_span find_place(const json_t *object)
{
    static const char *const keys[] = {"cpu", "thread", "core", "die", "socket", "node"};

    for (size_t i = 0; i < RF_COUNT_OF(keys); i++) {
        if (json_object_get(object, keys[i])) {
            return rf_json_member_text(object, keys[i]);
        }
    }
    return rf_span_of("");
}

bool rf_parse_stat_json(rf_span text, rf_buffer *storage, rf_stat_line *line)
{
    if (!rf_span_starts_with(text, "{") || !rf_span_find(text, "\"counter-value\"")) {
        return false;
    }
    json_t *object = load_json_line(text, storage);
    rf_span *texts[] = {&line->place, &line->unit, &line->event};

    *line = (rf_stat_line){NAN, find_place(object), NAN, rf_json_member_text(object, "unit"),
                           rf_json_member_text(object, "event")};
    rf_json_real(json_object_get(object, "interval"), &line->interval_end);
    if (!rf_json_real(json_object_get(object, "counter-value"), &line->value)) {
        line->value = NAN;
    }
    storage->length = 0;
    char *kept =
        rf_buffer_extend(storage, line->place.length + line->unit.length + line->event.length);

    for (size_t i = 0; i < RF_COUNT_OF(texts); i++) {
        texts[i]->start = memcpy(kept, texts[i]->start, texts[i]->length);
        kept += texts[i]->length;
    }
    json_decref(object);
    return line->event.length > 0;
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
    if (!rf_parse_grouped_real(rf_span_between(rest->start, at), decimal_mark, value)) {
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

bool rf_parse_stat_text(rf_span text, char decimal_mark, bool has_intervals, rf_stat_line *line)
{
    rf_span rest = cut_at(cut_at(text, "#"), " (");
    rf_span word;
    double next;

    *line = (rf_stat_line){.interval_end = NAN};
    if (has_intervals &&
        !(rf_span_next_word(&rest, &word) && rf_parse_local_real(word, &line->interval_end))) {
        return false;
    }
    rest = rf_span_trim(rest);
    if (!take_number(&rest, decimal_mark, &line->value)) {
        rf_span_next_word(&rest, &line->place);
        rest = rf_span_trim(rest);
        if (!take_number(&rest, decimal_mark, &line->value)) {
            return false;
        }
        /* After a socket or core comes its number of CPUs. */
        rest = rf_span_trim(rest);
        line->value = take_number(&rest, decimal_mark, &next) ? next : line->value;
    }
    if (parse_closing_line(rest, line)) {
        return true;
    }
    if (!rf_span_next_word(&rest, &line->event)) {
        return false;
    }
    if (rf_span_next_word(&rest, &word)) {
        line->unit = line->event;
        line->event = word;
    }
    return rf_span_trim(rest).length == 0;
}

char rf_find_stat_decimal_mark(rf_span text)
{
    static const char *const units[] = {" seconds time elapsed", " msec ", " insn per cycle",
                                        "/sec"};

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
