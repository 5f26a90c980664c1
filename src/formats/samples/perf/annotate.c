#include "formats/samples/perf/annotate.h"

#include "base/memory.h"
#include "formats/common/local_number.h"
#include "formats/common/perf_event.h"
#include "formats/samples/common/fields.h"

#include <math.h>

#define TITLE "Source code & Disassembly of "

enum { MAX_EVENTS = 16 };

/* Each percentage is rounded to two decimals. */
#define PERCENT_ERROR 0.005

typedef struct {
    rf_sample sample;
    double values[MAX_EVENTS];
} instruction;

typedef enum { COUNTS, PERCENTS, PERIODS } value_kind;

typedef struct {
    rf_lines *lines;
    rf_sample_tally *tally;

    /* The open symbol. */
    size_t title_line; /* 0 if there is none */
    value_kind kind;
    int64_t total; /* of the first event; -1 if the title gives none */
    const char *events[MAX_EVENTS];
    size_t event_count;
    rf_sample next; /* what is known about the next instruction */
    instruction *instructions;
    size_t count;
    size_t capacity;

    rf_strings places; /* FILE:LINE, one for each of `sources` */
    const char **sources;
    size_t source_capacity;
    uint32_t place; /* that was named since the last instruction, or RF_NONE */
} parser;

bool rf_perf_annotate_is_listing(rf_span start)
{
    return rf_span_find(start, TITLE);
}

static const char *keep(const parser *self, rf_span text)
{
    return rf_strings_keep(&self->tally->strings, text);
}

static void add_row(const parser *self, rf_sample sample, size_t event, double count)
{
    sample.event = self->events[event];
    sample.count = (int64_t)count;
    rf_samples_add(&self->tally->samples, sample);
}

static double sum_of_first_event(const parser *self)
{
    double sum = 0;

    for (size_t i = 0; i < self->count; i++) {
        sum += self->instructions[i].values[0];
    }
    return sum;
}

/* Rounds the running sum, so that the counts add up to the symbol's. */
static void add_shares(const parser *self, double whole)
{
    double sum = 0;
    double given = 0;

    for (size_t i = 0; i < self->count; i++) {
        sum += self->instructions[i].values[0];
        double due = whole > 0 ? round((double)self->total * sum / whole) : 0;

        add_row(self, self->instructions[i].sample, 0, due - given);
        given = due;
    }
}

static void add_counts(const parser *self)
{
    for (size_t event = 0; event < self->event_count; event++) {
        for (size_t i = 0; i < self->count; i++) {
            add_row(self, self->instructions[i].sample, event, self->instructions[i].values[event]);
        }
    }
}

static void report(const parser *self, const char *problem)
{
    rf_sample_tally_fault(self->tally, "line %zu: %s", self->title_line, problem);
}

static void close_symbol(parser *self)
{
    static const char *const cut = "the listing of this symbol lacks some of its samples";
    double sum = sum_of_first_event(self);

    if (self->title_line == 0) {
        return;
    }
    if (self->kind == COUNTS) {
        add_counts(self);
        if (sum < (double)self->total) {
            report(self, cut);
        }
    } else if (self->total < 0 || self->event_count > 1) {
        report(self, "these shares give no numbers of samples; run 'perf annotate --stdio -n'");
    } else if (self->kind == PERCENTS && self->total > 0 &&
               sum < 100 - PERCENT_ERROR * (double)(self->count + 1)) {
        add_shares(self, 100);
        report(self, cut);
    } else {
        add_shares(self, sum);
    }
    self->count = 0;
}

/* One event, or "anon group { A, B }". */
static void parse_events(parser *self, rf_span text)
{
    const char *brace = rf_span_find(text, "{");

    if (brace && rf_span_ends_with(text, "}")) {
        text = rf_span_between(brace + 1, rf_span_end(text) - 1);
    }
    self->event_count = 0;
    for (rf_span event;
         self->event_count < MAX_EVENTS && rf_span_next_field(&text, ", ", &event);) {
        self->events[self->event_count++] = keep(self, rf_perf_event_name(rf_span_trim(event)));
    }
}

/* Takes "(N samples, percent: local period)" off the end of a title. */
static void take_total(parser *self, rf_span *title)
{
    const char *opening = rf_fields_find_opening(*title);
    rf_span word;

    self->total = -1;
    if (!opening) {
        return;
    }
    rf_span remark = rf_span_between(opening + 1, rf_span_end(*title));

    if (rf_span_next_word(&remark, &word) && rf_fields_parse_sample_count(word, &self->total)) {
        *title = rf_span_trim(rf_span_between(title->start, opening));
    }
    /* Shares of the whole recording are in proportion, but do not add up to 100. */
    if (self->kind == PERCENTS && rf_span_find(remark, "global")) {
        self->kind = PERIODS;
    }
}

static void open_symbol(parser *self, rf_span line, const char *mark)
{
    rf_span column = rf_span_between(line.start, mark);
    rf_span title = rf_span_between(mark + strlen(TITLE), rf_span_end(line));

    self->title_line = self->lines->number;
    self->kind = rf_span_find(column, "Percent") ? PERCENTS : PERIODS;
    self->kind = rf_span_find(column, "Samples") ? COUNTS : self->kind;
    take_total(self, &title);

    const char *events = rf_span_find_last(title, " for ");

    parse_events(self, events ? rf_span_between(events + strlen(" for "), rf_span_end(title))
                              : rf_span_of(""));
    self->next = (rf_sample){.line = -1};
    self->next.module = keep(self, events ? rf_span_between(title.start, events) : title);
    self->place = RF_NONE;
}

static bool parse_place(parser *self, rf_span text, rf_sample *sample)
{
    rf_span file;
    int64_t line;

    if (!rf_fields_parse_source_place(text, &file, &line) || rf_span_find(file, ";") ||
        rf_span_find(file, "//") || !(rf_span_find(file, ".") || rf_span_find(file, "/"))) {
        return false;
    }
    sample->file = keep(self, file);
    sample->line = line;
    return true;
}

/* The text of a source line is printed only where the line is first named. */
static void recall_source(parser *self)
{
    char *key = rf_text_format("%s:%lld", self->next.file, (long long)self->next.line);
    size_t known = self->places.count;

    self->place = rf_strings_add(&self->places, rf_span_of(key));
    RF_RESERVE(self->sources, self->source_capacity, self->places.count);
    if (self->place == known) {
        self->sources[self->place] = NULL;
    }
    self->next.source = self->sources[self->place];
    free(key);
}

static bool parse_symbol(rf_span text, rf_span *name)
{
    uint64_t address;
    rf_span word;

    if (!rf_span_next_word(&text, &word) || !rf_fields_parse_address(word, &address) ||
        !rf_span_skip(&text, " <") || !rf_span_ends_with(text, ">:")) {
        return false;
    }
    *name = (rf_span){text.start, text.length - strlen(">:")};
    return true;
}

/* Newer versions put a number first, which is not the line in the source. */
static rf_span without_number(rf_span text)
{
    rf_span rest = text;
    rf_span word;
    int64_t number;

    if (rf_span_next_word(&rest, &word) && word.start == text.start + 1 && word.start[0] != '0' &&
        rf_fields_parse_sample_count(word, &number)) {
        return rf_span_trim(rest);
    }
    return rf_span_trim(text);
}

static void take_text(parser *self, rf_span text)
{
    rf_span name;

    if (parse_symbol(text, &name) || parse_symbol(without_number(text), &name)) {
        self->next.symbol = keep(self, name);
        self->next.source = NULL;
        return;
    }
    text = without_number(text);
    if (parse_place(self, text, &self->next)) {
        recall_source(self);
    } else if (text.length > 0 && !rf_span_ends_with(text, "):") &&
               !rf_span_ends_with(text, ") const:")) {
        self->next.source = keep(self, text);
        if (self->place != RF_NONE) {
            self->sources[self->place] = self->next.source;
        }
    }
}

/* False unless the text is nothing but numbers. */
static bool parse_values(rf_span text, double *values, size_t *count)
{
    *count = 0;
    for (rf_span word; rf_span_next_word(&text, &word); ++*count) {
        if (*count == MAX_EVENTS || !rf_local_number_parse(word, &values[*count]) ||
            !(values[*count] >= 0 && values[*count] < 1e15)) {
            return false;
        }
    }
    return true;
}

static void take_instruction(parser *self, instruction found, uint64_t address, rf_span text)
{
    /* With -l, the place follows the instruction. */
    const char *comment = rf_span_find_last(text, " // ");

    found.sample = self->next;
    if (comment && parse_place(self, rf_span_between(comment + strlen(" // "), rf_span_end(text)),
                               &found.sample)) {
        text = rf_span_between(text.start, comment);
    }
    found.sample.symbol = found.sample.symbol ? found.sample.symbol : "[unknown]";
    found.sample.address = address;
    found.sample.instruction = keep(self, text);
    RF_RESERVE(self->instructions, self->capacity, self->count + 1);
    self->instructions[self->count++] = found;
    self->place = RF_NONE;
}

static void take_body_line(parser *self, rf_span line)
{
    const char *colon = rf_span_find(line, ":");
    instruction found = {0};
    size_t value_count;
    uint64_t address;
    rf_span text;

    if (!colon || !parse_values(rf_span_between(line.start, colon), found.values, &value_count)) {
        return;
    }
    rf_span rest = rf_span_between(colon + 1, rf_span_end(line));

    if (value_count == 0) {
        take_text(self, rest);
    } else if (rf_fields_parse_instruction(rest, &address, &text)) {
        take_instruction(self, found, address, text);
    }
}

void rf_perf_annotate_parse(rf_lines *lines, rf_sample_tally *tally)
{
    parser self = {lines, tally};

    for (rf_span line; rf_lines_next(lines, &line);) {
        const char *mark = rf_span_find(line, TITLE);

        if (mark) {
            close_symbol(&self);
            open_symbol(&self, line, mark);
        } else if (self.title_line > 0) {
            take_body_line(&self, line);
        }
    }
    close_symbol(&self);
    rf_strings_release(&self.places);
    free(self.sources);
    free(self.instructions);
}
