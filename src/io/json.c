#include "io/json.h"

#include "base/utf8.h"
#include "io/output.h"

void rf_json_print_text(const char *text, rf_buffer *out)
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

json_t *rf_json_repaired_text(const char *text)
{
    rf_buffer repaired = {0};

    rf_utf8_append_repaired(&repaired, rf_span_of(text));
    json_t *made = json_string(rf_buffer_text(&repaired));

    rf_buffer_release(&repaired);
    return made;
}

bool rf_json_save(const char *path, const json_t *root, size_t flags, rf_error *error)
{
    rf_output output;
    bool ok = rf_output_begin(&output, path, RF_OUTPUT_FILE, true, error) &&
              (json_dump_file(root, output.temporary, flags) == 0 ||
               rf_fail_system(error, path, "write")) &&
              rf_output_commit(&output, error);

    rf_output_release(&output);
    return ok;
}
