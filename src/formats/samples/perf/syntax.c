#include "formats/samples/perf/syntax.h"

#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/samples/common/fields.h"

#include <math.h>

/* perf pads a period to ten places after a blank, and a thread's number to fewer. */
enum { PERIOD_WIDTH = 11 };

static bool parse_thread(rf_span word, rf_perf_heading *heading)
{
    const char *slash = word.length > 0 ? memchr(word.start, '/', word.length) : NULL;
    int64_t pid = -1;
    int64_t tid;

    if ((slash && !rf_number_parse_integer(rf_span_between(word.start, slash), &pid)) ||
        !rf_number_parse_integer(slash ? rf_span_between(slash + 1, rf_span_end(word)) : word,
                                 &tid)) {
        return false;
    }
    heading->pid = pid;
    heading->tid = tid;
    return true;
}

static bool is_cpu(rf_span word)
{
    int64_t cpu;

    return word.length > 2 && word.start[0] == '[' && word.start[word.length - 1] == ']' &&
           rf_number_parse_integer((rf_span){word.start + 1, word.length - 2}, &cpu);
}

/* `-F +misc` gives letters for the processor's mode and the kind of record. */
static bool is_misc(rf_span word)
{
    enum { MISC_WIDTH = 6 };
    size_t letters = 0;

    while (letters < word.length && strchr("KUHGgMESp", word.start[letters])) {
        letters++;
    }
    return letters > 0 && letters == word.length && letters <= MISC_WIDTH;
}

/* `-F +tod` gives two words, as in 2026-01-05 10:00:00.000001. */
static rf_span without_time_of_day(rf_span text)
{
    rf_span before = text;
    rf_span time = rf_span_take_last_word(&before);

    if (time.length < strlen("10:00:00") || time.start[2] != ':') {
        return text;
    }
    rf_span date = rf_span_take_last_word(&before);

    return date.length == strlen("2026-01-05") && date.start[4] == '-' ? before : text;
}

/* A command can hold blanks and digits, so its fields are taken from the right. */
static void parse_task(rf_span text, rf_perf_heading *heading)
{
    rf_span before = text;
    rf_span word = rf_span_take_last_word(&before);

    if (parse_thread(word, heading)) {
        heading->command = rf_span_trim(before);
        return;
    }
    before = text = without_time_of_day(text);
    word = rf_span_take_last_word(&before);
    if (is_misc(word)) {
        word = rf_span_take_last_word(&before);
    }
    if (is_cpu(word)) {
        text = before;
        word = rf_span_take_last_word(&before);
    }
    heading->command = rf_span_trim(parse_thread(word, heading) ? before : text);
}

static bool parse_time(rf_span word, double *time)
{
    int64_t whole;

    return word.length > 0 && rf_is_digit(word.start[0]) &&
           !rf_number_parse_integer(word, &whole) && rf_local_number_parse(word, time);
}

static bool take_period(rf_span *text, int64_t *period)
{
    rf_span rest = *text;
    rf_span word;

    if (!rf_span_next_word(&rest, &word) || !rf_is_digit(word.start[0]) ||
        !rf_number_parse_integer(word, period)) {
        return false;
    }
    *text = rest;
    return true;
}

static void parse_after_time(rf_span text, rf_perf_heading *heading)
{
    rf_span rest = text;
    rf_span word;
    int64_t period = 0;
    bool has_number = take_period(&rest, &period);
    size_t number_width = text.length - rest.length;
    rf_span after_number = rest;

    if (rf_span_next_word(&rest, &word) && word.start[word.length - 1] == ':') {
        heading->period = period;
        heading->event = (rf_span){word.start, word.length - 1};
        heading->rest = rest;
    } else if (has_number && number_width <= PERIOD_WIDTH) {
        heading->period = period;
        heading->rest = after_number;
    } else {
        heading->rest = text;
    }
}

static bool parse_without_time(rf_span before, rf_perf_heading *heading)
{
    rf_span task = before;
    rf_span last = rf_span_take_last_word(&task);

    if (before.length - task.length >= PERIOD_WIDTH && take_period(&last, &heading->period)) {
        before = task;
    }
    parse_task(before, heading);
    return heading->tid >= 0 && heading->command.length > 0;
}

/* The next colon that ends a word, or NULL. */
static const char *find_field_end(rf_span text)
{
    const char *end = rf_span_end(text);

    for (const char *at = text.start; at < end && (at = memchr(at, ':', (size_t)(end - at)));
         at++) {
        if (at + 1 == end || at[1] == ' ') {
            return at;
        }
    }
    return NULL;
}

bool rf_perf_syntax_parse_heading(rf_span line, rf_perf_heading *heading)
{
    const char *colon;

    for (rf_span rest = line; (colon = find_field_end(rest));) {
        rf_span before = rf_span_between(line.start, colon);
        rf_span word = rf_span_take_last_word(&before);

        rest = rf_span_between(colon + 1, rf_span_end(line));
        *heading = (rf_perf_heading){.pid = -1, .tid = -1, .time = NAN, .event = {"", 0}};
        if (parse_time(word, &heading->time)) {
            parse_task(before, heading);
            parse_after_time(rest, heading);
            return true;
        }
        if (word.length > 0 && parse_without_time(before, heading)) {
            heading->event = word;
            heading->rest = rest;
            return true;
        }
    }
    return false;
}

static rf_span without_offset(rf_span symbol)
{
    const char *plus = rf_span_find_last(symbol, "+0x");
    uint64_t offset;

    if (plus && rf_fields_parse_address(rf_span_between(plus + strlen("+0x"), rf_span_end(symbol)),
                                        &offset)) {
        return rf_span_between(symbol.start, plus);
    }
    return symbol;
}

static rf_span unless_unknown(rf_span name)
{
    return rf_span_is(name, "[unknown]") ? rf_span_of("") : name;
}

bool rf_perf_syntax_parse_frame(rf_span line, rf_perf_frame *frame)
{
    rf_span word;

    *frame = (rf_perf_frame){.object = {"", 0}};
    if (!rf_span_next_word(&line, &word) || !rf_fields_parse_address(word, &frame->address)) {
        return false;
    }
    const char *opening = rf_fields_find_opening(line);

    if (opening && rf_is_blank(opening[-1])) {
        rf_span object = rf_span_between(opening + 1, rf_span_end(line) - 1);

        frame->names_object = true;
        frame->is_inlined = rf_span_is(object, "inlined");
        frame->object = frame->is_inlined ? rf_span_of("") : unless_unknown(object);
        line = rf_span_between(line.start, opening);
    }
    frame->symbol = unless_unknown(without_offset(rf_span_trim(line)));
    return true;
}
