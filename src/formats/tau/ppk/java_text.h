/* Java's variant of UTF-8, which spells a character above U+FFFF as two surrogates. */
#ifndef RF_FORMATS_TAU_PPK_JAVA_TEXT_H
#define RF_FORMATS_TAU_PPK_JAVA_TEXT_H

#include "base/buffer.h"

/* Both append to `out`. A text that is encoded must be valid UTF-8. */
void rf_java_text_encode(const char *text, rf_buffer *out);
void rf_java_text_decode(rf_span encoded, rf_buffer *out);

#endif
