/* For JSON that is too large or too deep to be built in memory first. */
#ifndef RF_BASE_JSON_H
#define RF_BASE_JSON_H

#include "base/buffer.h"

/* Appends UTF-8 text as a string, with its quotes. */
void rf_print_json_text(const char *text, rf_buffer *out);

#endif
