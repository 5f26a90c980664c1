#include "formats/tau_profile/parse.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/tau_profile/attributes.h"

#include <math.h>

#define GROUP_MARK " GROUP=\""

enum { CALLS, SUBRS, EXCLUSIVE, INCLUSIVE, ROW_NUMBERS };
enum { EVENT_COUNT, EVENT_MAX, EVENT_MIN, EVENT_MEAN, EVENT_SQUARES, EVENT_NUMBERS };

/* A line without its numbers, and the line that followed it last time. */
typedef struct {
    rf_span head; /* the name in its quotes */
    rf_span tail; /* from the groups to the end of the line */
    uint32_t row;
    uint32_t next;
} line_shape;

struct rf_tau_parser {
    rf_profile *profile;
    rf_tau_rows *rows;
    rf_tau_attributes *attributes;
    rf_strings texts; /* numbered like the shapes */
    line_shape *shapes;
    size_t shape_capacity;
    uint32_t first_shape;
    rf_buffer scratch;
};

rf_tau_parser *rf_tau_parser_create(rf_profile *profile, rf_tau_rows *rows)
{
    rf_tau_parser *parser = rf_allocate_zeroed(1, sizeof *parser);

    parser->profile = profile;
    parser->rows = rows;
    parser->attributes = rf_tau_attributes_create(&profile->strings);
    parser->first_shape = RF_NONE;
    return parser;
}

void rf_tau_parser_destroy(rf_tau_parser *parser)
{
    if (parser) {
        rf_tau_attributes_destroy(parser->attributes);
        rf_strings_release(&parser->texts);
        free(parser->shapes);
        rf_buffer_release(&parser->scratch);
        free(parser);
    }
}

/* Parses a line "COUNT WORD". */
static bool parse_heading(rf_span line, int64_t *count, rf_span *word)
{
    rf_span number;

    if (!rf_span_next_word(&line, &number) || !rf_parse_integer(number, count) || *count < 0) {
        return false;
    }
    *word = rf_span_trim(line);
    return true;
}

static bool next_filled_line(rf_span *rest, rf_span *line)
{
    while (rf_span_next_line(rest, line)) {
        if (rf_span_trim(*line).length > 0) {
            return true;
        }
    }
    return false;
}

bool rf_tau_parse_header(rf_span text, rf_tau_header *header)
{
    rf_span line;

    /* A banner may come first. */
    do {
        if (!next_filled_line(&text, &line)) {
            return false;
        }
    } while (!parse_heading(line, &header->row_count, &header->metric) ||
             !rf_span_skip(&header->metric, "templated_functions"));
    if (header->metric.length == 0) {
        header->metric = rf_span_of("TIME");
    } else if (!rf_span_skip(&header->metric, "_MULTI_")) {
        rf_span_skip(&header->metric, "_");
    }
    header->rest = text;
    return true;
}

/* Nothing in a name is escaped, so a line is taken apart from its right end. */
static bool split_name(rf_span line, rf_span *name, rf_span *numbers)
{
    line = rf_span_trim(line);
    const char *closing = memrchr(line.start, '"', line.length);

    if (!closing || closing == line.start || line.start[0] != '"') {
        return false;
    }
    *name = rf_span_between(line.start + 1, closing);
    *numbers = rf_span_between(closing + 1, rf_span_end(line));
    return true;
}

static uint32_t shape_of(rf_tau_parser *parser, rf_span head, rf_span tail, rf_span name,
                         rf_span groups)
{
    size_t known = parser->texts.count;

    parser->scratch.length = 0;
    rf_buffer_append(&parser->scratch, head.start, head.length);
    rf_buffer_append(&parser->scratch, "\n", 1);
    rf_buffer_append(&parser->scratch, tail.start, tail.length);
    uint32_t id = rf_strings_add(&parser->texts, rf_buffer_span(&parser->scratch));

    if (id == known) {
        const char *text = parser->texts.items[id].start;

        RF_RESERVE(parser->shapes, parser->shape_capacity, known + 1);
        parser->shapes[id] = (line_shape){{text, head.length},
                                          {text + head.length + 1, tail.length},
                                          rf_tau_rows_define(parser->rows, name, groups),
                                          RF_NONE};
    }
    return id;
}

/* Parses any row, given with its line ending. Returns its shape, or RF_NONE. */
static uint32_t parse_row(rf_tau_parser *parser, rf_span whole, double *numbers)
{
    rf_span line = rf_span_trim(whole);
    rf_span groups = rf_span_of("");
    rf_span name;
    rf_span words;

    if (rf_span_ends_with(line, "\"")) {
        line.length--;
        const char *mark = rf_span_find_last(line, GROUP_MARK);
        if (!mark) {
            return RF_NONE;
        }
        groups = rf_span_between(mark + strlen(GROUP_MARK), rf_span_end(line));
        line = rf_span_between(line.start, mark);
    } else if (!rf_span_ends_with(whole, "\n")) {
        return RF_NONE;
    }
    if (!split_name(line, &name, &words)) {
        return RF_NONE;
    }
    rf_span head = rf_span_between(whole.start, words.start);
    rf_span tail = rf_span_between(rf_span_end(words), rf_span_end(whole));

    for (size_t i = 0; i < ROW_NUMBERS; i++) {
        rf_span word;

        if (!rf_span_next_word(&words, &word) || !rf_parse_local_real(word, &numbers[i])) {
            return RF_NONE;
        }
    }
    return shape_of(parser, head, tail, name, groups);
}

static bool starts_with_span(const char *at, const char *end, rf_span prefix)
{
    return (size_t)(end - at) >= prefix.length && memcmp(at, prefix.start, prefix.length) == 0;
}

/* The fast way: checks that the line has the expected shape. Returns its end, or NULL. */
static const char *match_row(const line_shape *shape, const char *at, const char *end,
                             double *numbers)
{
    if (!starts_with_span(at, end, shape->head)) {
        return NULL;
    }
    at += shape->head.length;
    for (size_t i = 0; i < ROW_NUMBERS; i++) {
        if (*at != ' ' || !(at = rf_scan_usual_real(rf_span_between(at + 1, end), &numbers[i]))) {
            return NULL;
        }
    }
    if (at[0] != ' ' || at[1] != '0' || !starts_with_span(at + 2, end, shape->tail)) {
        return NULL;
    }
    at += 2 + shape->tail.length;
    return at[-1] == '\n' ? at : NULL;
}

static void store_row(rf_tau_rows *rows, uint32_t row, const double *numbers, rf_tau_column column)
{
    double *cells = rf_tau_rows_cells(rows, row);

    if (column.is_first || cells[RF_CALLS] == 0) {
        cells[RF_CALLS] += numbers[CALLS];
        cells[RF_CHILD_CALLS] += numbers[SUBRS];
    }
    cells[RF_INCLUSIVE(column.metric)] += numbers[INCLUSIVE] / column.divisor;
    cells[RF_EXCLUSIVE(column.metric)] += numbers[EXCLUSIVE] / column.divisor;
}

static bool is_heading_of(rf_span line, const char *expected, int64_t *count)
{
    rf_span word;

    return parse_heading(line, count, &word) && rf_span_is(word, expected);
}

/* Reads up to the line of aggregates. Returns the number of rows, and notes the first bad line. */
static int64_t parse_rows(rf_tau_parser *parser, rf_span *rest, rf_tau_column column,
                          const char **first_bad)
{
    const char *end = rf_span_end(*rest);
    uint32_t previous = RF_NONE;
    int64_t count = 0;

    while (rest->length > 0) {
        uint32_t shape = previous == RF_NONE ? parser->first_shape : parser->shapes[previous].next;
        double numbers[ROW_NUMBERS];
        const char *next =
            shape == RF_NONE ? NULL : match_row(&parser->shapes[shape], rest->start, end, numbers);

        if (!next) {
            rf_span after = *rest;
            rf_span line;
            int64_t ignored;

            rf_span_next_line(&after, &line);
            if (is_heading_of(line, "aggregates", &ignored)) {
                break;
            }
            next = after.start;
            shape = parse_row(parser, rf_span_between(line.start, next), numbers);
            if (shape == RF_NONE && !*first_bad && rf_span_trim(line).length > 0) {
                *first_bad = line.start;
            }
        }
        if (shape != RF_NONE) {
            *(previous == RF_NONE ? &parser->first_shape : &parser->shapes[previous].next) = shape;
            previous = shape;
            store_row(parser->rows, parser->shapes[shape].row, numbers, column);
            count++;
        }
        *rest = rf_span_between(next, end);
    }
    return count;
}

static bool parse_user_event(rf_strings *strings, rf_span line, rf_location *location)
{
    double numbers[EVENT_NUMBERS];
    rf_span name;
    rf_span words;

    if (!split_name(line, &name, &words)) {
        return false;
    }
    for (size_t i = 0; i < EVENT_NUMBERS; i++) {
        rf_span word;

        if (!rf_span_next_word(&words, &word)) {
            return false;
        }
        if (!rf_parse_local_real(word, &numbers[i])) {
            numbers[i] = NAN; /* TAU prints NAN and INF */
        }
    }
    if (location && numbers[EVENT_COUNT] > 0) {
        rf_location_add_counter(location,
                                rf_tau_counter(rf_strings_keep(strings, name), numbers[EVENT_COUNT],
                                               numbers[EVENT_MIN], numbers[EVENT_MAX],
                                               numbers[EVENT_MEAN], numbers[EVENT_SQUARES]));
    }
    return true;
}

/* Reads from the line of aggregates on. `location` is NULL to check without storing. */
static bool parse_ending(rf_strings *strings, rf_span rest, rf_location *location, rf_error *damage)
{
    int64_t count = 0;
    rf_span line;

    if (!next_filled_line(&rest, &line) || !is_heading_of(line, "aggregates", &count)) {
        return rf_fail(damage, "ends after its timers; any user events are lost");
    }
    while (count-- > 0 && next_filled_line(&rest, &line)) {
        /* Aggregates are of no use. */
    }
    if (!next_filled_line(&rest, &line)) {
        return true;
    }
    if (!is_heading_of(line, "userevents", &count)) {
        return !rf_is_digit(line.start[0]) || rf_fail(damage, "ends before its user events");
    }
    while (count > 0 && next_filled_line(&rest, &line)) {
        count -= line.start[0] != '#' && parse_user_event(strings, line, location);
    }
    return count == 0 || rf_fail(damage, "lacks %lld of its user events", (long long)count);
}

/* A value in the metadata may hold line breaks. */
static rf_span take_comment(rf_span *rest)
{
    rf_span after = *rest;
    rf_span line;

    if (!next_filled_line(&after, &line) || line.start[0] != '#') {
        return rf_span_of("");
    }
    if (rf_span_find(line, "<metadata>") && !rf_span_ends_with(rf_span_trim(line), "</metadata>")) {
        const char *closing = rf_span_find(after, "</metadata>");
        rf_span last_line;

        if (closing) {
            after = rf_span_between(closing, rf_span_end(after));
            rf_span_next_line(&after, &last_line);
        }
    }
    *rest = after;
    return rf_span_between(line.start, after.start);
}

bool rf_tau_parse_body(rf_tau_parser *parser, const rf_content *content, rf_tau_header header,
                       rf_tau_column column, rf_location *location, rf_error *damage)
{
    rf_span rest = header.rest;
    rf_span comment = take_comment(&rest);
    const char *first_bad = NULL;

    if (column.is_first) {
        rf_tau_attributes_parse(parser->attributes, comment, &location->metadata);
    }
    int64_t count = parse_rows(parser, &rest, column, &first_bad);
    bool has_ending =
        parse_ending(&parser->profile->strings, rest, column.is_first ? location : NULL, damage);

    if (count < header.row_count) {
        return rf_fail(damage, "line %zu: %s; kept %lld of its %lld rows",
                       rf_span_line_of(content->bytes, first_bad ? first_bad : rest.start),
                       first_bad && rest.length > 0 ? "not a row of a TAU profile" : "ends early",
                       (long long)count, (long long)header.row_count);
    }
    return has_ending;
}
