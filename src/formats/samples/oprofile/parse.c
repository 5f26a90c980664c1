#include "formats/samples/oprofile/report.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/utf8.h"
#include "formats/common/xml_text.h"
#include "formats/samples/common/fields.h"
#include "formats/samples/oprofile/oprofile.h"

#include <expat.h>
#include <limits.h>

enum { DEEPEST = 16 };

/* What a count means, as the elements around it say. */
typedef enum { OF_NOTHING, OF_MODULE, OF_SYMBOL, OF_ARC, OF_DETAIL } count_kind;

typedef struct {
    count_kind kind;
    bool is_in_callers;
    bool is_ignored; /* callees repeat what callers say */
    int64_t pid;
    const char *application;
    rf_opreport_entry entry;
    rf_opreport_detail detail;
} scope;

typedef struct {
    rf_opreport *report;
    rf_sample_tally *tally;
    XML_Parser xml;
    const rf_lines *lines;
    scope scopes[DEEPEST + 1];
    size_t depth;
    bool is_finished;

    rf_strings setup_ids; /* of events */
    rf_map setups;        /* from those to the events' names */
    rf_strings event_names;
    rf_strings class_names;
    rf_map classes; /* from those to the tally's events */

    bool is_in_count;
    rf_buffer text;
} parser;

void rf_oprofile_report_release(rf_opreport *report)
{
    free(report->entries);
    rf_strings_release(&report->symbol_ids);
    free(report->symbols);
    free(report->details);
    *report = (rf_opreport){0};
}

bool rf_oprofile_report_is_one(rf_span start)
{
    const char *root = rf_span_find(start, "<profile");

    return root && rf_span_find(rf_span_between(root, rf_span_end(start)), "schemaversion=");
}

/* "" if it is absent. */
static rf_span attribute(const char **attributes, const char *name)
{
    return rf_span_of(rf_xml_attribute(attributes, name));
}

static const char *keep_attribute(const parser *self, const char **attributes, const char *name)
{
    return rf_strings_keep(&self->tally->strings, attribute(attributes, name));
}

/* -1 if it is absent, or 0, which stands for an unknown line. */
static int32_t positive_attribute(const char **attributes, const char *name)
{
    int32_t number;

    return rf_number_parse_index(attribute(attributes, name), &number) && number > 0 ? number : -1;
}

static uint32_t symbol_of(const parser *self, rf_span id)
{
    rf_opreport *report = self->report;
    size_t known = report->symbol_ids.count;
    uint32_t symbol = rf_strings_add(&report->symbol_ids, id);

    if (symbol == known) {
        RF_RESERVE(report->symbols, report->symbol_capacity, known + 1);
        report->symbols[symbol] = (rf_opreport_symbol){.file = "", .line = -1};
    }
    return symbol;
}

static void start_profile(parser *self, scope *inner, const char **attributes)
{
    static const char *const keys[] = {"cputype", "processor", "mhz", "title"};

    (void)inner;
    for (size_t i = 0; i < RF_COUNT_OF(keys); i++) {
        if (attribute(attributes, keys[i]).length > 0) {
            rf_sample_tally_add_setting(self->tally, keys[i], attribute(attributes, keys[i]));
        }
    }
}

static void start_event(parser *self, scope *inner, const char **attributes)
{
    rf_span name = attribute(attributes, "eventname");
    char *key = rf_text_format("%s per sample", name.start);

    (void)inner;
    rf_map_put(&self->setups, rf_strings_add(&self->setup_ids, attribute(attributes, "id")),
               rf_strings_add_name(&self->event_names, name));
    rf_sample_tally_add_setting(self->tally, key, attribute(attributes, "setupcount"));
    free(key);
}

/* Where a count names no event, there is only one. */
static rf_span event_name(const parser *self, rf_span setup_id)
{
    uint32_t setup = rf_strings_find(&self->setup_ids, setup_id);

    if (self->event_names.count == 0) {
        return rf_span_of(RF_OPROFILE_TIMER);
    }
    return self->event_names.items[setup == RF_NONE ? 0 : rf_map_get(&self->setups, setup)];
}

/* Classes that differ only in their CPU are one event. A unit mask makes another. */
static void start_class(parser *self, scope *inner, const char **attributes)
{
    rf_span mask = attribute(attributes, "mask");
    char *name = rf_text_format("%s%s%s", event_name(self, attribute(attributes, "event")).start,
                                mask.length > 0 ? ":" : "", mask.start);

    (void)inner;
    rf_map_put(&self->classes, rf_strings_add(&self->class_names, attribute(attributes, "name")),
               rf_strings_add_name(&self->tally->events, rf_span_of(name)));
    free(name);
}

static void start_module(parser *self, scope *inner, const char **attributes)
{
    if (inner->is_in_callers) {
        return;
    }
    inner->kind = OF_MODULE;
    inner->entry.module = keep_attribute(self, attributes, "name");
}

static void start_binary(parser *self, scope *inner, const char **attributes)
{
    start_module(self, inner, attributes);
    inner->entry.thread = rf_sample_tally_add_thread(self->tally, -1, -1, inner->entry.module);
}

static void start_process(parser *self, scope *inner, const char **attributes)
{
    inner->pid = positive_attribute(attributes, "pid");
    inner->application = keep_attribute(self, attributes, "name");
    inner->entry.module = inner->application;
    inner->entry.thread =
        rf_sample_tally_add_thread(self->tally, inner->pid, -1, inner->application);
}

static void start_thread(parser *self, scope *inner, const char **attributes)
{
    inner->entry.thread = rf_sample_tally_add_thread(
        self->tally, inner->pid, positive_attribute(attributes, "tid"), inner->application);
}

static void start_symbol(parser *self, scope *inner, const char **attributes)
{
    uint32_t symbol = symbol_of(self, attribute(attributes, "idref"));

    if (inner->is_in_callers) {
        inner->kind = OF_ARC;
        inner->entry.caller = symbol;
    } else {
        inner->kind = OF_SYMBOL;
        inner->entry.symbol = symbol;
        self->report->symbols[symbol].module = inner->entry.module;
    }
}

static void start_callers(parser *self, scope *inner, const char **attributes)
{
    (void)self;
    (void)attributes;
    inner->is_in_callers = true;
    inner->is_ignored = inner->entry.symbol == RF_NONE;
}

static void start_callees(parser *self, scope *inner, const char **attributes)
{
    (void)self;
    (void)attributes;
    inner->is_ignored = true;
}

static void start_symbol_data(parser *self, scope *inner, const char **attributes)
{
    uint32_t id = symbol_of(self, attribute(attributes, "id"));
    rf_opreport_symbol *symbol = &self->report->symbols[id];

    (void)inner;
    symbol->name = keep_attribute(self, attributes, "name");
    symbol->file = keep_attribute(self, attributes, "file");
    symbol->line = positive_attribute(attributes, "line");
}

static void start_symbol_details(parser *self, scope *inner, const char **attributes)
{
    inner->detail.symbol = symbol_of(self, attribute(attributes, "id"));
}

static void start_detail(parser *self, scope *inner, const char **attributes)
{
    const char *file = keep_attribute(self, attributes, "file");

    inner->kind = inner->detail.symbol != RF_NONE ? OF_DETAIL : OF_NOTHING;
    inner->detail.file = *file ? file : NULL;
    inner->detail.line = positive_attribute(attributes, "line");
    if (!rf_fields_parse_address(attribute(attributes, "vmaoffset"), &inner->detail.address)) {
        inner->detail.address = RF_NO_ADDRESS;
    }
}

static void start_count(parser *self, scope *inner, const char **attributes)
{
    uint32_t class = rf_strings_find(&self->class_names, attribute(attributes, "class"));

    inner->kind = inner[-1].kind;
    inner->entry.event =
        class != RF_NONE ? rf_map_get(&self->classes, class)
                         : rf_strings_add(&self->tally->events, event_name(self, rf_span_of("")));
    self->is_in_count = true;
    self->text.length = 0;
}

static void end_count(parser *self, scope *count)
{
    rf_opreport *report = self->report;

    self->is_in_count = false;
    if (!rf_fields_parse_sample_count(rf_span_trim(rf_buffer_span(&self->text)),
                                      &count->entry.samples)) {
        rf_sample_tally_fault(self->tally, "line %zu: a count is no number, and was left out",
                              self->lines->number);
    } else if (count->kind == OF_DETAIL) {
        count->detail.event = count->entry.event;
        count->detail.samples = count->entry.samples;
        RF_RESERVE(report->details, report->detail_capacity, report->detail_count + 1);
        report->details[report->detail_count++] = count->detail;
    } else if (count->kind != OF_NOTHING) {
        if (count->entry.thread == RF_NONE) {
            count->entry.thread = rf_sample_tally_add_thread(self->tally, -1, -1, "");
        }
        RF_RESERVE(report->entries, report->entry_capacity, report->entry_count + 1);
        report->entries[report->entry_count++] = count->entry;
    }
}

static void start_element(void *data, const char *name, const char **attributes)
{
    static const struct {
        const char *name;
        void (*start)(parser *self, scope *inner, const char **attributes);
    } elements[] = {
        {"count", start_count},
        {"symbol", start_symbol},
        {"detaildata", start_detail},
        {"module", start_module},
        {"callers", start_callers},
        {"callees", start_callees},
        {"symboldata", start_symbol_data},
        {"symboldetails", start_symbol_details},
        {"binary", start_binary},
        {"thread", start_thread},
        {"process", start_process},
        {"class", start_class},
        {"eventsetup", start_event},
        {"profile", start_profile},
    };
    parser *self = data;

    if (++self->depth > DEEPEST) {
        return;
    }
    scope *inner = &self->scopes[self->depth];

    *inner = inner[-1];
    inner->kind = OF_NOTHING;
    for (size_t i = 0; !inner->is_ignored && i < RF_COUNT_OF(elements); i++) {
        if (strcmp(name, elements[i].name) == 0) {
            elements[i].start(self, inner, attributes);
        }
    }
}

static void end_element(void *data, const char *name)
{
    parser *self = data;

    if (self->is_in_count && self->depth <= DEEPEST && strcmp(name, "count") == 0) {
        end_count(self, &self->scopes[self->depth]);
    }
    if (--self->depth == 0) {
        self->is_finished = true;
        XML_StopParser(self->xml, XML_FALSE); /* what follows is not XML */
    }
}

static void take_text(void *data, const char *text, int length)
{
    parser *self = data;

    if (self->is_in_count) {
        rf_buffer_append(&self->text, text, (size_t)length);
    }
}

/* Skips whatever was printed before the root element. */
static bool find_root(rf_lines *lines, rf_span *line)
{
    while (rf_lines_next(lines, line)) {
        const char *root = rf_span_find(*line, "<profile");

        if (root) {
            *line = rf_span_between(root, rf_span_end(*line));
            return true;
        }
    }
    return false;
}

/* opreport copies the bytes of names and paths into its XML, whatever their encoding. */
static void feed_lines(parser *self, rf_lines *lines, rf_span line)
{
    rf_buffer repaired = {0};
    bool ok;

    do {
        repaired.length = 0;
        rf_utf8_append_repaired(&repaired, line);
        rf_buffer_append_text(&repaired, "\n");
        ok = XML_Parse(self->xml, repaired.data, (int)RF_MIN(repaired.length, INT_MAX),
                       XML_FALSE) == XML_STATUS_OK;
    } while (ok && rf_lines_next(lines, &line));

    ok = ok && XML_Parse(self->xml, "", 0, XML_TRUE) == XML_STATUS_OK;
    if (!ok && !self->is_finished) {
        rf_sample_tally_fault(self->tally,
                              "line %zu: the XML breaks off (%s); run 'opreport --xml' again",
                              lines->number, XML_ErrorString(XML_GetErrorCode(self->xml)));
    }
    rf_buffer_release(&repaired);
}

void rf_oprofile_report_parse(rf_lines *lines, rf_opreport *report, rf_sample_tally *tally)
{
    rf_span line;

    if (!find_root(lines, &line)) {
        return;
    }
    parser self = {report, tally, XML_ParserCreate("UTF-8"), lines};

    if (!self.xml) {
        rf_sample_tally_fault(tally, "no memory is left for the XML parser");
        return;
    }
    self.scopes[0] = (scope){
        .pid = -1,
        .application = "",
        .entry = {.thread = RF_NONE, .module = "", .symbol = RF_NONE, .caller = RF_NONE},
        .detail.symbol = RF_NONE,
    };
    XML_SetUserData(self.xml, &self);
    XML_SetElementHandler(self.xml, start_element, end_element);
    XML_SetCharacterDataHandler(self.xml, take_text);
    feed_lines(&self, lines, line);
    XML_ParserFree(self.xml);
    rf_strings_release(&self.setup_ids);
    rf_map_release(&self.setups);
    rf_strings_release(&self.event_names);
    rf_strings_release(&self.class_names);
    rf_map_release(&self.classes);
    rf_buffer_release(&self.text);
}
