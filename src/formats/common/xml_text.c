#include "formats/common/xml_text.h"

#include "base/memory.h"
#include "base/utf8.h"

enum { STEP = 1 << 20, LONGEST_CHARACTER = 4 };

/* XML cannot hold these, even as entities. */
static bool is_forbidden(char byte)
{
    return (unsigned char)byte < ' ' && !rf_is_blank(byte);
}

void rf_xml_append_text(rf_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '&') {
            rf_buffer_append_text(out, "&amp;");
        } else if (*text == '<') {
            rf_buffer_append_text(out, "&lt;");
        } else if (*text == '>') {
            rf_buffer_append_text(out, "&gt;");
        } else if (*text == '"') {
            rf_buffer_append_text(out, "&quot;");
        } else if (*text != ' ' && rf_is_blank(*text)) {
            rf_buffer_print(out, "&#%d;", *text);
        } else {
            rf_buffer_append(out, is_forbidden(*text) ? " " : text, 1);
        }
    }
}

void rf_xml_append_element(rf_buffer *out, const char *name, const char *text)
{
    rf_buffer_print(out, "<%s>", name);
    rf_xml_append_text(out, text);
    rf_buffer_print(out, "</%s>", name);
}

/* The start of `text`, ending between two characters. */
static rf_span first_step(rf_span text)
{
    size_t length = RF_MIN(text.length, STEP);

    while (length < RF_MIN(text.length, STEP + LONGEST_CHARACTER) &&
           ((unsigned char)text.start[length] & 0xC0) == 0x80) {
        length++;
    }
    return (rf_span){text.start, length};
}

static rf_span repair(rf_span text, rf_buffer *repaired)
{
    bool is_plain = true;

    for (size_t i = 0; i < text.length; i++) {
        is_plain &= (signed char)text.start[i] >= ' ' || text.start[i] == '\n';
    }
    if (is_plain) {
        return text;
    }
    repaired->length = 0;
    rf_utf8_append_repaired(repaired, text);
    for (size_t i = 0; i < repaired->length; i++) {
        if (is_forbidden(repaired->data[i])) {
            repaired->data[i] = ' ';
        }
    }
    return rf_buffer_span(repaired);
}

bool rf_xml_parse_leniently(XML_Parser parser, rf_span document)
{
    rf_buffer repaired = {0};
    bool ok;

    do {
        rf_span step = first_step(document);
        rf_span clean = repair(step, &repaired);

        document = rf_span_between(rf_span_end(step), rf_span_end(document));
        ok = XML_Parse(parser, clean.start, (int)clean.length, document.length == 0) ==
             XML_STATUS_OK;
    } while (ok && document.length > 0);
    rf_buffer_release(&repaired);
    return ok;
}

const char *rf_xml_attribute(const char *const *attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0) {
            return attributes[1];
        }
    }
    return "";
}
