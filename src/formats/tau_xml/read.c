/*
 * Each block is parsed as a document of its own, so a damaged one costs only itself. Snapshot
 * files are divided among the processes. All read a merged file, and each keeps some threads.
 */
#include "formats/tau_xml/tau_xml.h"

#include "base/inflow.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/stop.h"
#include "formats/common/sources.h"
#include "formats/common/tau_location.h"
#include "formats/common/xml_text.h"
#include "formats/tau_xml/threads.h"

/* How deep elements lie: <profile_xml>, then such as <definitions>, <event> and <name>. */
enum { BLOCK_DEPTH = 1, SECTION_DEPTH, ITEM_DEPTH };

typedef enum { IN_OTHER, IN_THREAD, IN_DEFINITIONS, IN_PROFILE } section_kind;

typedef enum { NAME, VALUE, GROUP, INTERVALS, ATOMICS, METRICS, FIELD_COUNT } field_kind;

typedef struct {
    rf_xml_threads *threads;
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

static size_t present_line(const reader *self)
{
    return self->lines_before + XML_GetCurrentLineNumber(self->parser);
}

static int32_t index_attribute(const char **attributes, const char *name)
{
    int32_t index;

    return rf_parse_index(rf_span_of(rf_xml_attribute(attributes, name)), &index) ? index : -1;
}

static uint32_t declare_thread(reader *self, const char **attributes)
{
    rf_claim location = {0};

    if (!rf_tau_location(index_attribute(attributes, "node"),
                         index_attribute(attributes, "context"),
                         index_attribute(attributes, "thread"), &location)) {
        return RF_NONE;
    }
    return rf_xml_threads_declare(self->threads, rf_xml_attribute(attributes, "id"), location);
}

/* TAU's statistics, which follow the threads under other names, are skipped. */
static void begin_section(reader *self, const char *element, const char **attributes)
{
    const char *thread = rf_xml_attribute(attributes, "thread");

    self->section = IN_OTHER;
    self->section_line = present_line(self);
    self->scope = rf_xml_threads_find(self->threads, thread);
    if (strcmp(element, "thread") == 0) {
        self->section = IN_THREAD;
        self->scope = declare_thread(self, attributes);
    } else if (strcmp(element, "definitions") == 0) {
        self->section = IN_DEFINITIONS;
        self->scope = strcmp(thread, "*") == 0 ? RF_XML_SHARED_SCOPE : self->scope;
    } else if (strcmp(element, "profile") == 0) {
        self->section = IN_PROFILE;
    }
    if (self->section != IN_OTHER && self->scope == RF_NONE) {
        rf_xml_threads_report(self->threads, self->section_line,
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
        rf_xml_threads_measure(self->threads, self->scope,
                               (rf_xml_snapshot){text_of(self, NAME), text_of(self, METRICS),
                                                 text_of(self, INTERVALS), text_of(self, ATOMICS),
                                                 is_whole, self->section_line});
    }
    self->section = IN_OTHER;
}

static void end_definition(reader *self, const char *element)
{
    static const char *const kind_names[] = {
        [RF_XML_METRIC] = "metric", [RF_XML_TIMER] = "event", [RF_XML_USER_EVENT] = "userevent"};

    for (size_t kind = 0; kind < RF_XML_KINDS; kind++) {
        if (self->id >= 0 && strcmp(element, kind_names[kind]) == 0) {
            rf_xml_threads_define(self->threads, self->scope, (rf_xml_kind)kind, self->id,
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
        rf_xml_threads_describe(self->threads, self->scope, text_of(self, NAME),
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

        rf_xml_threads_report(self->threads, present_line(self),
                              is_cut ? "ends early; any later threads are lost" : fault);
        end_section(self, false);
        free(fault);
    }
}

/* The length of the window up to the next block after its first byte, or up to the file's end. */
static size_t find_block_end(rf_inflow *inflow)
{
    size_t searched = 1;

    do {
        if (inflow->window.length >= searched + strlen(RF_TAU_XML_BLOCK)) {
            rf_span fresh = {inflow->window.start + searched, inflow->window.length - searched};
            const char *next = rf_span_find(fresh, RF_TAU_XML_BLOCK);

            if (next) {
                return (size_t)(next - inflow->window.start);
            }
            searched = inflow->window.length - strlen(RF_TAU_XML_BLOCK);
        }
    } while (rf_inflow_extend(inflow));
    return inflow->window.length;
}

static size_t count_line_ends(rf_span text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.length; i++) {
        count += text.start[i] == '\n';
    }
    return count;
}

static bool parse_blocks(reader *self, rf_inflow *inflow, rf_error *error)
{
    self->lines_before = 0;
    for (size_t length; (length = find_block_end(inflow)) > 0;) {
        rf_span block = {rf_inflow_take(inflow, length), length};

        if (!rf_may_continue(error)) {
            return false;
        }
        if (rf_span_starts_with(block, RF_TAU_XML_BLOCK)) {
            parse_block(self, block, inflow->window.length == 0);
        }
        self->lines_before += count_line_ends(block);
    }
    if (inflow->damage) {
        rf_xml_threads_report(self->threads, self->lines_before + 1, inflow->damage);
    }
    return true;
}

static bool read_file(reader *self, const rf_comm *comm, const rf_source *source,
                      rf_profile *profile, rf_error *error)
{
    bool is_shared = source->claim.rank < 0;
    rf_inflow inflow;
    rf_error damage;
    bool ok = true;

    self->threads = rf_xml_threads_create(profile, source, is_shared ? rf_comm_process(comm) : 0,
                                          is_shared ? rf_comm_size(comm) : 1);
    if (rf_inflow_open(&inflow, source->path, &damage)) {
        ok = parse_blocks(self, &inflow, error);
    } else {
        rf_source_report(source, RF_INPUT_UNREADABLE, damage.message, &profile->inputs);
    }
    rf_xml_threads_finish(self->threads);
    rf_inflow_close(&inflow);
    return ok;
}

bool rf_tau_xml_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error)
{
    rf_share share = rf_sources_scatter(context->comm, sources);
    reader self = {.parser = XML_ParserCreate("UTF-8")};
    bool ok = true;

    rf_sources_report_gaps(context, sources, "snapshot.", ".0.0", &profile->inputs);
    for (size_t i = 0; ok && i < sources.count; i++) {
        if (sources.items[i].claim.rank < 0 || (i >= share.first && i < share.end)) {
            ok = read_file(&self, context->comm, &sources.items[i], profile, error);
        }
    }
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        rf_buffer_release(&self.fields[field]);
    }
    XML_ParserFree(self.parser);
    return ok;
}
