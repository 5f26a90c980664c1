#include "formats/tau/xml/block.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/xml_text.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/xml/tau_xml.h"

/* How deep elements lie: <profile_xml>, then such as <definitions>, <event> and <name>. */
enum { BLOCK_DEPTH = 1, SECTION_DEPTH, ITEM_DEPTH };

typedef enum { IN_OTHER, IN_THREAD, IN_DEFINITIONS, IN_PROFILE } section_kind;

typedef enum { NAME, VALUE, GROUP, INTERVALS, ATOMICS, METRICS, FIELD_COUNT } field_kind;

typedef struct rf_tau_xml_block_parser {
    rf_profile *profile;
    rf_xml_threads *threads;
    rf_map measured; /* the threads that have had a snapshot */
    XML_Parser parser;
    size_t lines_before; /* the present block */
    size_t depth;
    bool is_block_whole;

    section_kind section;
    size_t section_line;
    uint32_t scope;
    int32_t id; /* of the present definition, or -1 */
    rf_buffer fields[FIELD_COUNT];
    rf_buffer *open_field;
} reader;

rf_tau_xml_block_parser *rf_tau_xml_block_parser_create(rf_profile *profile,
                                                        rf_xml_threads *threads)
{
    reader self = {.profile = profile, .threads = threads, .parser = XML_ParserCreate("UTF-8")};

    return rf_duplicate(&self, 1, sizeof self);
}

void rf_tau_xml_block_parser_destroy(rf_tau_xml_block_parser *parser)
{
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        rf_buffer_release(&parser->fields[field]);
    }
    rf_map_release(&parser->measured);
    XML_ParserFree(parser->parser);
    free(parser);
}

static size_t present_line(const reader *self)
{
    return self->lines_before + XML_GetCurrentLineNumber(self->parser);
}

static int32_t index_attribute(const char **attributes, const char *name)
{
    int32_t index;

    return rf_number_parse_index(rf_span_of(rf_xml_attribute(attributes, name)), &index) ? index
                                                                                         : -1;
}

static uint32_t declare_thread(reader *self, const char **attributes)
{
    rf_claim location = {0};

    if (!rf_tau_location(index_attribute(attributes, "node"),
                         index_attribute(attributes, "context"),
                         index_attribute(attributes, "thread"), &location)) {
        return RF_NONE;
    }
    return rf_tau_xml_threads_declare(self->threads, rf_xml_attribute(attributes, "id"), location);
}

/* TAU's statistics, which follow the threads under other names, are skipped. */
static void begin_section(reader *self, const char *element, const char **attributes)
{
    const char *thread = rf_xml_attribute(attributes, "thread");

    self->section = IN_OTHER;
    self->section_line = present_line(self);
    self->scope = rf_tau_xml_threads_find(self->threads, thread);
    if (strcmp(element, "thread") == 0) {
        self->section = IN_THREAD;
        self->scope = declare_thread(self, attributes);
    } else if (strcmp(element, "definitions") == 0) {
        self->section = IN_DEFINITIONS;
        self->scope = strcmp(thread, "*") == 0 ? RF_XML_SHARED_SCOPE : self->scope;
        rf_tau_xml_threads_expect(self->threads, index_attribute(attributes, "threads"));
    } else if (strcmp(element, "profile") == 0) {
        self->section = IN_PROFILE;
    } else if (!strstr(element, "derived")) {
        self->profile->unread |= RF_UNREAD_TEXT;
    }
    if (self->section != IN_OTHER && self->scope == RF_NONE) {
        rf_tau_xml_threads_report(self->threads, self->section_line,
                                  "skipped an element whose thread has no valid declaration");
        self->section = IN_OTHER;
    }
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        self->fields[field].length = 0;
    }
}

static void on_start(void *state, const char *element, const char **attributes)
{
    static const char *const field_names[] = {[NAME] = "name",
                                              [VALUE] = "value",
                                              [GROUP] = "group",
                                              [INTERVALS] = "interval_data",
                                              [ATOMICS] = "atomic_data"};
    reader *self = state;

    self->open_field = NULL;
    if (++self->depth == SECTION_DEPTH) {
        begin_section(self, element, attributes);
    } else if (self->depth == ITEM_DEPTH && self->section == IN_DEFINITIONS) {
        self->id = index_attribute(attributes, "id");
        self->fields[NAME].length = 0;
        self->fields[GROUP].length = 0;
    }
    if (self->section == IN_OTHER || (self->section == IN_PROFILE && self->depth != ITEM_DEPTH)) {
        return;
    }
    for (size_t field = 0; field < RF_COUNT_OF(field_names); field++) {
        if (strcmp(element, field_names[field]) == 0) {
            self->open_field = &self->fields[field];
            self->open_field->length = 0;
        }
    }
    if (self->open_field == &self->fields[INTERVALS]) {
        self->fields[METRICS].length = 0;
        rf_buffer_append_text(&self->fields[METRICS], rf_xml_attribute(attributes, "metrics"));
    }
}

static void on_text(void *state, const char *text, int length)
{
    reader *self = state;

    if (self->open_field) {
        rf_buffer_append(self->open_field, text, (size_t)length);
    }
}

static rf_span text_of(const reader *self, field_kind field)
{
    return rf_buffer_span(&self->fields[field]);
}

static void end_section(reader *self, bool is_whole)
{
    if (self->section == IN_PROFILE) {
        if (rf_map_get(&self->measured, self->scope) != RF_NONE) {
            self->profile->unread |= RF_UNREAD_SNAPSHOTS;
        }
        rf_map_put(&self->measured, self->scope, 0);
        rf_tau_xml_threads_measure(
            self->threads, self->scope,
            (rf_xml_snapshot){text_of(self, NAME), text_of(self, METRICS), text_of(self, INTERVALS),
                              text_of(self, ATOMICS), is_whole, self->section_line});
    }
    self->section = IN_OTHER;
}

static void end_definition(reader *self, const char *element)
{
    static const char *const kind_names[] = {
        [RF_XML_METRIC] = "metric", [RF_XML_TIMER] = "event", [RF_XML_USER_EVENT] = "userevent"};

    for (size_t kind = 0; kind < RF_XML_KINDS; kind++) {
        if (self->id >= 0 && strcmp(element, kind_names[kind]) == 0) {
            rf_tau_xml_threads_define(self->threads, self->scope, (rf_xml_kind)kind, self->id,
                                      text_of(self, NAME), text_of(self, GROUP));
        }
    }
}

static void on_end(void *state, const char *element)
{
    reader *self = state;
    size_t depth = self->depth--;

    self->open_field = NULL;
    if (depth == BLOCK_DEPTH) {
        /* What follows, such as the NUL after each rank of a merged file, is not XML. */
        self->is_block_whole = true;
        XML_StopParser(self->parser, XML_FALSE);
    } else if (depth == SECTION_DEPTH) {
        end_section(self, true);
    } else if (depth == ITEM_DEPTH && self->section == IN_DEFINITIONS) {
        end_definition(self, element);
    } else if (self->section == IN_THREAD && strcmp(element, "attribute") == 0) {
        rf_tau_xml_threads_describe(self->threads, self->scope, text_of(self, NAME),
                                    text_of(self, VALUE));
        self->fields[VALUE].length = 0;
    }
}

static void parse_block(reader *self, rf_span block, bool is_last)
{
    XML_ParserReset(self->parser, "UTF-8");
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_start, on_end);
    XML_SetCharacterDataHandler(self->parser, on_text);
    self->depth = 0;
    self->is_block_whole = false;
    self->open_field = NULL;
    rf_xml_parse_leniently(self->parser, block);
    if (!self->is_block_whole) {
        bool is_cut = is_last && !rf_span_find(block, "</profile_xml>");
        char *fault = rf_text_format("malformed XML (%s); skipped the rest of this block",
                                     XML_ErrorString(XML_GetErrorCode(self->parser)));

        rf_tau_xml_threads_report(self->threads, present_line(self),
                                  is_cut ? "ends early; any later threads are lost" : fault);
        end_section(self, false);
        free(fault);
    }
}

static size_t count_line_ends(rf_span text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.length; i++) {
        count += text.start[i] == '\n';
    }
    return count;
}

/* Whether more than blanks and NULs follows the block's end, or the text is no block at all. */
static bool has_other_text(rf_span block)
{
    static const char closing[] = "</profile_xml>";
    const char *last = rf_span_find_last(block, closing);
    const char *at = last ? last + strlen(closing) : block.start;

    while (at < rf_span_end(block) && (unsigned char)*at <= ' ') {
        at++;
    }
    return at < rf_span_end(block);
}

void rf_tau_xml_block_parse(rf_tau_xml_block_parser *parser, rf_span block, bool is_last)
{
    if (rf_span_starts_with(block, RF_TAU_XML_BLOCK)) {
        parse_block(parser, block, is_last);
    }
    parser->profile->unread |= has_other_text(block) ? RF_UNREAD_TEXT : 0;
    parser->lines_before += count_line_ends(block);
}

size_t rf_tau_xml_block_lines(const rf_tau_xml_block_parser *parser)
{
    return parser->lines_before;
}
