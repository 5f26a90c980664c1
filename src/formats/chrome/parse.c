/* yajl cannot go on after an error, so a new parser starts at the next event or header key. */
#include "formats/chrome/parse.h"

#include "base/stop.h"
#include "base/utf8.h"
#include "formats/chrome/document.h"
#include "io/gz_reader.h"

enum { LOOK_AHEAD = 256, MAX_PIECE_BYTES = 64 << 20 };

typedef struct {
    rf_gz_reader input;
    rf_chrome_document document;
    yajl_handle yajl;
    uint64_t resumed_at; /* where the present parser started, plus one; 0 for the first */
    size_t piece_bytes;  /* the least that it is given at once */
    bool has_lost_end;   /* the last events were invalid up to the end of the file */
} parser;

void rf_chrome_header_release(rf_chrome_header *header)
{
    rf_buffer_release(&header->host);
    rf_buffer_release(&header->backend);
    rf_buffer_release(&header->groups);
}

static void *allocate(void *context, size_t bytes)
{
    (void)context;
    return rf_allocate(bytes, 1);
}

static void *reallocate(void *context, void *block, size_t bytes)
{
    (void)context;
    return rf_reallocate(block, bytes, 1);
}

static void release(void *context, void *block)
{
    (void)context;
    free(block);
}

/* `opening` stands in for the text before the place where it starts. */
static void start_parser(parser *self, const char *opening)
{
    yajl_alloc_funcs memory = {allocate, reallocate, release};

    if (self->yajl) {
        yajl_free(self->yajl);
    }
    rf_chrome_document_restart(&self->document);
    self->yajl = yajl_alloc(&rf_chrome_document_callbacks, &memory, &self->document);
    /* Names are repaired where they are kept. */
    yajl_config(self->yajl, yajl_dont_validate_strings, 1);
    yajl_parse(self->yajl, (const unsigned char *)opening, strlen(opening));
}

/* False if nothing is left. */
static bool fill_window(parser *self, size_t bytes)
{
    while (self->input.window.length < bytes && rf_gz_reader_extend(&self->input)) {
    }
    return self->input.window.length > 0;
}

/* The key of the member that `text` starts with, or the empty span. */
static rf_span leading_key(rf_span text)
{
    text = rf_span_trim((rf_span){text.start, RF_MIN(text.length, LOOK_AHEAD)});
    const char *end = rf_span_skip(&text, "\"") ? memchr(text.start, '"', text.length) : NULL;

    if (!end ||
        !rf_span_starts_with(rf_span_trim(rf_span_between(end + 1, rf_span_end(text))), ":")) {
        return rf_span_of("");
    }
    return rf_span_between(text.start, end);
}

/* Skips to where parsing can go on. Returns the opening for a new parser, or NULL at the end. */
static const char *find_restart(parser *self)
{
    for (char previous = ','; fill_window(self, LOOK_AHEAD); rf_gz_reader_take(&self->input, 1)) {
        rf_span text = self->input.window;
        bool may_start = previous != ':' && self->input.offset >= self->resumed_at;

        if (may_start && *text.start == '{' &&
            rf_chrome_document_is_event_key(
                leading_key((rf_span){text.start + 1, text.length - 1}))) {
            return self->document.is_bare_array ? "[" : "{\"traceEvents\":[";
        }
        if (may_start && *text.start == '"' && rf_chrome_document_is_top_key(leading_key(text))) {
            return "{";
        }
        if (!rf_is_blank(*text.start)) {
            previous = *text.start;
        }
    }
    return NULL;
}

static void count_invalid(rf_chrome_header *header, uint64_t offset)
{
    if (header->invalid_events++ == 0) {
        header->first_invalid_byte = offset;
    }
}

static bool is_between_events(const rf_chrome_document *document)
{
    return document->is_in_events && document->depth <= 2 &&
           document->places[document->depth] == RF_CHROME_IN_EVENTS;
}

/* The window starts at the last byte that the parser saw. False if nothing more can be read. */
static bool recover(parser *self)
{
    rf_chrome_document *document = &self->document;
    char seen = *self->input.window.start;
    uint64_t offset = self->input.offset;

    /* A comma too many before the closing bracket, or one too few, costs no event. */
    bool is_harmless = is_between_events(document) && (seen == ']' || seen == '{');
    bool loses_event = document->is_in_events && !is_harmless;
    const char *opening = find_restart(self);

    if (loses_event) {
        count_invalid(document->header, offset);
    }
    if (!opening) {
        self->has_lost_end = loses_event || !document->has_seen_events;
        rf_chrome_document_restart(document);
        return false;
    }
    self->resumed_at = self->input.offset + 1;
    start_parser(self, opening);
    return true;
}

/* False if nothing more can be read. */
static bool parse_piece(parser *self)
{
    if (!fill_window(self, self->piece_bytes)) {
        return false;
    }
    rf_span piece = self->input.window;
    uint64_t key_count = self->document.key_count;

    if (yajl_parse(self->yajl, (const unsigned char *)piece.start, piece.length) !=
        yajl_status_ok) {
        size_t consumed = RF_MIN(yajl_get_bytes_consumed(self->yajl), piece.length);

        rf_gz_reader_take(&self->input, RF_MAX(consumed, 1) - 1);
        return recover(self);
    }
    rf_gz_reader_take(&self->input, piece.length);
    /* yajl scans an unfinished string again with each piece, so pieces grow with the string. */
    self->piece_bytes =
        self->document.key_count > key_count ? 1 : RF_MIN(2 * piece.length, MAX_PIECE_BYTES);
    return true;
}

/* The format allows a bare array to lack its closing bracket. */
static const char *describe_ending(const parser *self)
{
    const rf_chrome_document *document = &self->document;

    if (self->input.damage) {
        return self->input.damage;
    }
    if (self->has_lost_end) {
        return "ends in text that is not JSON";
    }
    if (document->depth == 0 || (document->is_bare_array && is_between_events(document))) {
        return NULL;
    }
    return "ends early";
}

bool rf_chrome_parse(const char *path, rf_chrome_header *header, rf_chrome_event_taker *take,
                     void *state, rf_error *error)
{
    parser self = {.document = {header, take, state}, .piece_bytes = 1};
    bool ok = rf_gz_reader_open(&self.input, path, error);

    if (ok) {
        fill_window(&self, LOOK_AHEAD);
        if (rf_span_starts_with(self.input.window, RF_UTF8_BYTE_ORDER_MARK)) {
            rf_gz_reader_take(&self.input, strlen(RF_UTF8_BYTE_ORDER_MARK));
        }
        start_parser(&self, "");
        while (ok && parse_piece(&self)) {
            ok = rf_stop_may_continue(error);
        }
        header->damage = describe_ending(&self);
        header->refused_events = self.document.refused_events;
        yajl_free(self.yajl);
    }
    rf_chrome_document_release(&self.document);
    rf_gz_reader_close(&self.input);
    return ok;
}
