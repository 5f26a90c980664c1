/* Java's variant of UTF-8, which spells a character above U+FFFF as two surrogates. */
#ifndef RF_FORMATS_PPK_JAVA_TEXT_H
#define RF_FORMATS_PPK_JAVA_TEXT_H

#include "base/buffer.h"

/* Both append to `out`. The text to encode must be valid UTF-8. */
void rf_java_text_encode(const char *text, rf_buffer *out);
void rf_java_text_decode(rf_span encoded, rf_buffer *out);

#endif
