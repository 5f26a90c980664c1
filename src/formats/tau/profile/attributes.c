/* Most attributes are the same in every file of a run, so each distinct one is parsed once. */
#include "formats/tau/profile/attributes.h"

#include "base/memory.h"

#include <expat.h>
#include <limits.h>

/* Every file also has attributes of its own, which are not worth remembering for long. */
enum { MAX_REMEMBERED = 4096 };

struct rf_tau_attributes {
    rf_strings *strings;
    rf_strings seen;    /* the XML of each attribute */
    rf_metadata parsed; /* numbered like `seen`; the key is NULL if it was malformed */
    uint32_t *latest;   /* the attributes of the last file, which the next most likely repeats */
    size_t latest_count;
    size_t latest_capacity;
    XML_Parser parser;
    rf_buffer text;
    rf_setting current;
};

rf_tau_attributes *rf_tau_attributes_create(rf_strings *strings)
{
    rf_tau_attributes *attributes = rf_allocate_zeroed(1, sizeof *attributes);

    attributes->strings = strings;
    attributes->parser = XML_ParserCreate("UTF-8");
    return attributes;
}

void rf_tau_attributes_destroy(rf_tau_attributes *attributes)
{
    if (attributes) {
        rf_strings_release(&attributes->seen);
        rf_metadata_release(&attributes->parsed);
        free(attributes->latest);
        XML_ParserFree(attributes->parser);
        rf_buffer_release(&attributes->text);
        free(attributes);
    }
}

static void on_text(void *state, const char *text, int length)
{
    rf_tau_attributes *attributes = state;

    rf_buffer_append(&attributes->text, text, (size_t)length);
}

static void on_end(void *state, const char *element)
{
    rf_tau_attributes *attributes = state;
    rf_span text = rf_buffer_span(&attributes->text);

    if (strcmp(element, "name") == 0) {
        attributes->current.key = rf_strings_keep(attributes->strings, text);
    } else if (strcmp(element, "value") == 0) {
        attributes->current.value = rf_strings_store(attributes->strings, rf_span_trim(text)).start;
    }
    attributes->text.length = 0;
}

static rf_setting parse_one(rf_tau_attributes *attributes, rf_span xml)
{
    XML_Parser parser = attributes->parser;

    attributes->current = (rf_setting){NULL, ""};
    attributes->text.length = 0;
    if (!XML_ParserReset(parser, "UTF-8") || xml.length > INT_MAX) {
        return attributes->current;
    }
    /* Otherwise each reset asks the kernel for random bytes. */
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 208
    XML_SetHashSalt16Bytes(parser, (const uint8_t[16]){1});
#else
    XML_SetHashSalt(parser, 1);
#endif
    XML_SetUserData(parser, attributes);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetEndElementHandler(parser, on_end);
    if (XML_Parse(parser, xml.start, (int)xml.length, XML_TRUE) != XML_STATUS_OK) {
        attributes->current.key = NULL;
    }
    return attributes->current;
}

/* Takes the next attribute from `text`. Returns its id, or RF_NONE. */
static uint32_t find_attribute(rf_tau_attributes *attributes, rf_span *text)
{
    static const char closing[] = "</attribute>";
    const char *start = rf_span_find(*text, "<attribute>");
    const char *end =
        start ? rf_span_find(rf_span_between(start, rf_span_end(*text)), closing) : NULL;

    if (!end) {
        return RF_NONE;
    }
    rf_span xml = rf_span_between(start, end + strlen(closing));
    uint32_t id = rf_strings_add(&attributes->seen, xml);

    if (id == attributes->parsed.count) {
        rf_setting setting = parse_one(attributes, xml);

        rf_metadata_add(&attributes->parsed, setting.key, setting.value);
    }
    *text = rf_span_between(rf_span_end(xml), rf_span_end(*text));
    return id;
}

static uint32_t take_attribute(rf_tau_attributes *attributes, size_t position, rf_span *text)
{
    if (position < attributes->latest_count) {
        uint32_t expected = attributes->latest[position];
        rf_span xml = attributes->seen.items[expected];

        if (text->length >= xml.length && memcmp(text->start, xml.start, xml.length) == 0) {
            *text = rf_span_between(text->start + xml.length, rf_span_end(*text));
            return expected;
        }
    }
    return find_attribute(attributes, text);
}

bool rf_tau_attributes_parse(rf_tau_attributes *attributes, rf_span text, rf_metadata *metadata)
{
    size_t count = 0;
    bool are_all_read = true;

    if (attributes->seen.count > MAX_REMEMBERED + 2 * attributes->latest_count) {
        rf_strings_release(&attributes->seen);
        attributes->parsed.count = attributes->latest_count = 0;
    }
    for (uint32_t id; (id = take_attribute(attributes, count, &text)) != RF_NONE;) {
        rf_setting setting = attributes->parsed.items[id];

        are_all_read &= setting.key != NULL;
        if (setting.key) {
            rf_metadata_add(metadata, setting.key, setting.value);
        }
        RF_RESERVE(attributes->latest, attributes->latest_capacity, count + 1);
        attributes->latest[count++] = id;
    }
    attributes->latest_count = count;
    return are_all_read;
}
