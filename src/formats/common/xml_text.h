/* Escapes text for XML files, and prepares XML text for expat. */
#ifndef RF_FORMATS_COMMON_XML_TEXT_H
#define RF_FORMATS_COMMON_XML_TEXT_H

#include "base/buffer.h"

#include <expat.h>

/* Appends `text`, escaped for an element or an attribute, on one line. */
void rf_xml_append_text(rf_buffer *out, const char *text);

/* Appends <NAME>TEXT</NAME>. */
void rf_xml_append_element(rf_buffer *out, const char *name, const char *text);

/*
 * Parses a whole document with a parser that was set to UTF-8. TAU and Cube copy names into XML as
 * they are, so bytes that are not UTF-8 are read as Latin-1, and control characters as blanks.
 */
bool rf_xml_parse_leniently(XML_Parser parser, rf_span document);

/* The value of an attribute in the list that expat gives, or "". */
const char *rf_xml_attribute(const char *const *attributes, const char *name);

#endif
