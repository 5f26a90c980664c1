#include "formats/samples/oprofile/annotate.h"

#include "base/memory.h"
#include "formats/common/local_number.h"
#include "formats/samples/common/fields.h"
#include "formats/samples/oprofile/oprofile.h"

enum { MAX_EVENTS = 32, LONGEST_INSTRUCTION = 16 };

typedef struct {
    int64_t of_event[MAX_EVENTS];
    bool has_any;
} counts;

typedef struct {
    rf_lines *lines;
    rf_sample_tally *tally;
    const char *events[MAX_EVENTS];
    size_t event_count;
    bool is_source_only;
    rf_sample next; /* what is known about the next row */

    /* The open symbol of a disassembly. */
    size_t symbol_line; /* 0 if there is none */
    uint64_t last_address;
    int64_t unlisted; /* of its samples of the first event */
} parser;

bool rf_oprofile_annotate_is_listing(rf_span start)
{
    return rf_span_find(start, "* Command line: ") && rf_span_find(start, "opannotate");
}

static const char *keep(const parser *self, rf_span text)
{
    return rf_strings_keep(&self->tally->strings, text);
}

static size_t event_count(const parser *self)
{
    return RF_MAX(self->event_count, 1);
}

/* A count and a percentage for each event; if there is just one, perhaps for each CPU. */
static bool parse_counts(const parser *self, rf_span text, counts *found)
{
    size_t column = 0;

    *found = (counts){0};
    for (rf_span word; rf_span_next_word(&text, &word); column++) {
        int64_t count;
        double percent;

        if (!rf_fields_parse_sample_count(word, &count) || !rf_span_next_word(&text, &word) ||
            !rf_local_number_parse(word, &percent)) {
            return false;
        }
        found->of_event[column % event_count(self)] += count;
        found->has_any = true;
    }
    return true;
}

/* Takes the comment "NAME total: COUNTS" off the end of a line. */
static bool take_total(const parser *self, rf_span *line, rf_span *name, counts *total)
{
    const char *mark = rf_span_find_last(*line, " total:");
    const char *opening =
        mark ? rf_span_find_last(rf_span_between(line->start, mark), "/* ") : NULL;

    if (!opening || !rf_span_ends_with(*line, " */") ||
        !parse_counts(self, rf_span_between(mark + strlen(" total:"), rf_span_end(*line) - 2),
                      total)) {
        return false;
    }
    *name = rf_span_between(opening + strlen("/* "), mark);
    *line = rf_span_trim(rf_span_between(line->start, opening));
    return true;
}

static void add_rows(parser *self, rf_sample sample, const counts *found)
{
    for (size_t event = 0; event < event_count(self); event++) {
        sample.event = self->events[event];
        sample.count = found->of_event[event];
        rf_samples_add(&self->tally->samples, sample);
    }
    self->unlisted -= found->of_event[0];
}

static void close_symbol(parser *self)
{
    if (self->symbol_line > 0 && self->unlisted > 0) {
        rf_sample_tally_fault(self->tally,
                              "line %zu: the listing of this symbol lacks some of its samples",
                              self->symbol_line);
    }
    self->symbol_line = 0;
}

/* ADDRESS <MANGLED NAME>: and the total. */
static void open_symbol(parser *self, rf_span line)
{
    uint64_t address;
    counts total;
    rf_span name;
    rf_span word;

    if (!take_total(self, &line, &name, &total) || !rf_span_next_word(&line, &word) ||
        !rf_fields_parse_address(word, &address) || !rf_span_starts_with(line, " <")) {
        return;
    }
    close_symbol(self);
    self->next = (rf_sample){self->next.module, keep(self, name), .line = -1};
    self->symbol_line = self->lines->number;
    self->last_address = address;
    self->unlisted = total.of_event[0];
}

static void take_comment(parser *self, rf_span line)
{
    rf_span word;

    if (rf_span_skip(&line, "Counted ") && rf_span_next_word(&line, &word)) {
        if (self->event_count < MAX_EVENTS) {
            self->events[self->event_count++] = keep(self, word);
        }
    } else if (rf_span_starts_with(line, "Command line: ")) {
        self->event_count = 0;
        self->is_source_only = false;
    } else if (rf_span_skip(&line, "Total samples for file : \"") &&
               rf_span_ends_with(line, "\"")) {
        self->next =
            (rf_sample){"", "[unknown]", keep(self, (rf_span){line.start, line.length - 1}),
                        .line = 0, .address = RF_NO_ADDRESS};
        self->is_source_only = true;
    }
}

/* Without instructions, a line belongs to the last symbol that was named. */
static void take_source_line(parser *self, rf_span text, const counts *found)
{
    counts total;
    rf_span name;

    if (take_total(self, &text, &name, &total)) {
        self->next.symbol = keep(self, name);
    }
    self->next.line++;
    if (found->has_any) {
        self->next.source = keep(self, text);
        add_rows(self, self->next, found);
    }
}

/* A label in the source, such as "add:", is no address near the last one. */
static bool is_instruction(const parser *self, uint64_t address, const counts *found)
{
    return self->symbol_line > 0 &&
           (found->has_any || address - self->last_address <= LONGEST_INSTRUCTION);
}

static void take_disassembly_line(parser *self, rf_span text, const counts *found)
{
    const char *file_format = rf_span_find(text, ":     file format ");
    rf_span instruction;
    uint64_t address;
    rf_span file;
    int64_t line;

    if (file_format) {
        close_symbol(self);
        self->next.module = keep(self, rf_span_between(text.start, file_format));
    } else if (rf_fields_parse_instruction(text, &address, &instruction) &&
               is_instruction(self, address, found)) {
        self->next.address = address;
        self->next.instruction = keep(self, instruction);
        self->last_address = address;
        add_rows(self, self->next, found);
    } else if (rf_span_starts_with(text, "/") && !rf_span_starts_with(text, "//") &&
               rf_fields_parse_source_place(text, &file, &line)) {
        self->next.file = keep(self, file);
        self->next.line = line;
        self->next.source = NULL;
    } else if (rf_span_trim(text).length > 0) {
        self->next.source = keep(self, text);
    }
}

static void take_line(parser *self, rf_span line)
{
    const char *colon = rf_span_find(line, ":");
    rf_span trimmed = rf_span_trim(line);
    counts found;

    if (rf_span_skip(&trimmed, "* ")) {
        take_comment(self, trimmed);
    } else if (colon && parse_counts(self, rf_span_between(line.start, colon), &found)) {
        rf_span text = rf_span_between(colon + 1, rf_span_end(line));

        (self->is_source_only ? take_source_line : take_disassembly_line)(self, text, &found);
    } else {
        open_symbol(self, line);
    }
}

void rf_oprofile_annotate_parse(rf_lines *lines, rf_sample_tally *tally)
{
    parser self = {lines, tally, {RF_OPROFILE_TIMER}};

    for (rf_span line; rf_lines_next(lines, &line);) {
        take_line(&self, line);
    }
    close_symbol(&self);
}
