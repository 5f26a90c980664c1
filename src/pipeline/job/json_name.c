#include "pipeline/job/json_name.h"

#include "base/utf8.h"

json_t *rf_json_name(const char *name)
{
    rf_buffer repaired = {0};

    rf_utf8_append_repaired(&repaired, rf_span_of(name));
    json_t *text = json_string(rf_buffer_text(&repaired));

    rf_buffer_release(&repaired);
    return text;
}
