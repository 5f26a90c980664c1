#include "base/json.h"

void rf_print_json_text(const char *text, rf_buffer *out)
{
    rf_buffer_append_text(out, "\"");
    for (const char *at = text; *at; at++) {
        if (*at == '"' || *at == '\\') {
            rf_buffer_print(out, "\\%c", *at);
        } else if ((unsigned char)*at < 0x20) {
            rf_buffer_print(out, "\\u%04x", *at);
        } else {
            rf_buffer_append(out, at, 1);
        }
    }
    rf_buffer_append_text(out, "\"");
}
