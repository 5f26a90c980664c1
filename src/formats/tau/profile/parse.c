#include "formats/tau/profile/parse.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/tau/profile/attributes.h"

#include <math.h>

#define GROUP_MARK " GROUP=\""
#define FIRST_ROW_MARK "</attribute><attribute><name>" RF_TAU_FIRST_ROW_KEY "</name><value>"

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
    rf_tau_attributes *later_attributes; /* kept apart, as each expects its last text again */
    rf_strings texts;                    /* numbered like the shapes */
    line_shape *shapes;
    size_t shape_capacity;
    uint32_t first_shape;
    rf_buffer scratch;

    /* Of the location's first file. */
    rf_span first_comment; /* without its own attributes */
    rf_span first_ending;
};

rf_tau_parser *rf_tau_parser_create(rf_profile *profile, rf_tau_rows *rows)
{
    rf_tau_parser *parser = rf_allocate_zeroed(1, sizeof *parser);

    parser->profile = profile;
    parser->rows = rows;
    parser->attributes = rf_tau_attributes_create(&profile->strings);
    parser->later_attributes = rf_tau_attributes_create(&profile->strings);
    parser->first_shape = RF_NONE;
    return parser;
}

void rf_tau_parser_destroy(rf_tau_parser *parser)
{
    if (parser) {
        rf_tau_attributes_destroy(parser->attributes);
        rf_tau_attributes_destroy(parser->later_attributes);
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

    if (!rf_span_next_word(&line, &number) || !rf_number_parse_integer(number, count) ||
        *count < 0) {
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

        if (!rf_span_next_word(&words, &word) || !rf_local_number_parse(word, &numbers[i])) {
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
        if (*at != ' ' ||
            !(at = rf_number_scan_usual_real(rf_span_between(at + 1, end), &numbers[i]))) {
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

/* A number that was edited since it was rounded stays as it is. */
static void restore_fractions(rf_span exact, double *numbers)
{
    rf_span word;
    double value;

    for (size_t i = 0; i < ROW_NUMBERS && rf_span_next_word(&exact, &word); i++) {
        if (rf_number_parse_real(word, &value) && rint(value) == numbers[i]) {
            numbers[i] = value;
        }
    }
}

static bool is_heading_of(rf_span line, const char *expected, int64_t *count)
{
    rf_span word;

    return parse_heading(line, count, &word) && rf_span_is(word, expected);
}

/* Reads up to the line of aggregates. Returns the number of rows, and notes the first bad line. */
static int64_t parse_rows(rf_tau_parser *parser, rf_span *rest, rf_tau_column column,
                          rf_span exact_first_row, const char **first_bad)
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
            if (count == 0) {
                restore_fractions(exact_first_row, numbers);
            }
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
        if (!rf_local_number_parse(word, &numbers[i])) {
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
static bool parse_ending(rf_profile *profile, rf_span rest, rf_location *location, rf_error *damage)
{
    int64_t count = 0;
    rf_span line;

    if (!next_filled_line(&rest, &line) || !is_heading_of(line, "aggregates", &count)) {
        return rf_fail(damage, "ends after its timers; any user events are lost");
    }
    while (count-- > 0 && next_filled_line(&rest, &line)) {
        profile->unread |= RF_UNREAD_TEXT; /* Aggregates are of no use. */
    }
    if (!next_filled_line(&rest, &line)) {
        return true;
    }
    if (!is_heading_of(line, "userevents", &count)) {
        profile->unread |= RF_UNREAD_TEXT;
        return !rf_is_digit(line.start[0]) || rf_fail(damage, "ends before its user events");
    }
    while (count > 0 && next_filled_line(&rest, &line)) {
        bool is_comment = line.start[0] == '#';
        bool is_event = !is_comment && parse_user_event(&profile->strings, line, location);

        count -= is_event;
        profile->unread |= is_comment || is_event ? 0 : RF_UNREAD_TEXT;
    }
    profile->unread |= next_filled_line(&rest, &line) ? RF_UNREAD_TEXT : 0;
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

static bool has_banner(rf_span text, rf_tau_header header)
{
    rf_span before = rf_span_between(text.start, header.rest.start);
    rf_span line;

    /* The header is one of the lines. */
    next_filled_line(&before, &line);
    return next_filled_line(&before, &line);
}

/*
 * Returns what follows the attributes that differ between metrics: the first, in which TAU names
 * the file's metric, and rankfold's numbers of the first row.
 */
static rf_span skip_own_attributes(rf_span comment, rf_span *exact_first_row)
{
    const char *name = rf_span_find(comment, "<metadata><attribute><name>Metric Name<");
    const char *end = name ? rf_span_find(comment, "</attribute>") : NULL;
    rf_span rest = end ? rf_span_between(end, rf_span_end(comment)) : comment;

    *exact_first_row = rf_span_of("");
    if (rf_span_skip(&rest, FIRST_ROW_MARK) && (end = rf_span_find(rest, "</value>"))) {
        *exact_first_row = rf_span_between(rest.start, end);
        rest = rf_span_between(end + strlen("</value>"), rf_span_end(rest));
    }
    return rest;
}

static bool is_same_text(rf_span a, rf_span b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Whether `longer` is `shorter` with attributes put in at one place. If so, sets `extra` to them.
 */
static bool find_insertion(rf_span shorter, rf_span longer, rf_span *extra)
{
    size_t same = 0;

    while (same < shorter.length && shorter.start[same] == longer.start[same]) {
        same++;
    }
    const char *start = rf_span_find_last((rf_span){longer.start, same}, "<attribute>");
    size_t before = start ? (size_t)(start - longer.start) : same;

    *extra = (rf_span){longer.start + before, longer.length - shorter.length};
    return rf_span_ends_with(*extra, "</attribute>") &&
           memcmp(shorter.start + before, rf_span_end(*extra), shorter.length - before) == 0;
}

/*
 * The first of a location's files gives its metadata and user events. TAU adds the ending timestamp
 * only to the files that it writes later. Returns false if the file differs in any other way.
 */
static bool add_to_first(rf_tau_parser *parser, rf_span own, rf_span ending, rf_metadata *metadata)
{
    rf_span known = parser->first_comment;
    rf_span extra;

    if (!is_same_text(ending, parser->first_ending)) {
        return false;
    }
    if (own.length <= known.length) {
        return is_same_text(own, known) || find_insertion(own, known, &extra);
    }
    parser->first_comment = own;
    return find_insertion(known, own, &extra) &&
           rf_tau_attributes_parse(parser->later_attributes, extra, metadata);
}

bool rf_tau_parse_body(rf_tau_parser *parser, const rf_file_buffer *content, rf_tau_header header,
                       rf_tau_column column, rf_location *location, rf_error *damage)
{
    rf_span rest = header.rest;
    rf_span comment = take_comment(&rest);
    rf_span exact_first_row;
    rf_span shared = skip_own_attributes(comment, &exact_first_row);
    const char *first_bad = NULL;

    if (column.is_first &&
        !rf_tau_attributes_parse(parser->attributes, comment, &location->metadata)) {
        parser->profile->unread |= RF_UNREAD_METADATA;
    }
    if (column.is_first && exact_first_row.length > 0) {
        rf_metadata_take(&location->metadata, RF_TAU_FIRST_ROW_KEY);
    }
    int64_t count = parse_rows(parser, &rest, column, exact_first_row, &first_bad);
    bool has_ending =
        parse_ending(parser->profile, rest, column.is_first ? location : NULL, damage);

    if (column.is_first) {
        parser->first_comment = shared;
        parser->first_ending = rest;
    } else if (!add_to_first(parser, shared, rest, &location->metadata)) {
        parser->profile->unread |= RF_UNREAD_METADATA;
    }
    if (first_bad || has_banner(content->bytes, header)) {
        parser->profile->unread |= RF_UNREAD_TEXT;
    }
    if (count < header.row_count) {
        return rf_fail(damage, "line %zu: %s; kept %lld of its %lld rows",
                       rf_span_line_of(content->bytes, first_bad ? first_bad : rest.start),
                       first_bad && rest.length > 0 ? "not a row of a TAU profile" : "ends early",
                       (long long)count, (long long)header.row_count);
    }
    return has_ending;
}
