#include "formats/common/json_report.h"

#include "base/buffer.h"
#include "formats/common/local_number.h"

static const char *find_opening(rf_span text)
{
    for (rf_span rest = text, line; rf_span_next_line(&rest, &line);) {
        line = rf_span_trim(line);
        const char *opening = line.start;

        if (rf_span_skip(&line, "{") &&
            rf_span_starts_with(rf_span_trim(rf_span_between(line.start, rf_span_end(text))),
                                "\"")) {
            return opening;
        }
    }
    return NULL;
}

/* Perun writes values that JSON lacks, as Python does. `replacement` is as long as `word`. */
static void replace_all(rf_buffer *text, const char *word, const char *replacement)
{
    rf_span rest = rf_buffer_span(text);

    for (const char *at; (at = rf_span_find(rest, word));) {
        memcpy(text->data + (at - text->data), replacement, strlen(word));
        rest = rf_span_between(at + 1, rf_span_end(rest));
    }
}

json_t *rf_json_report_find_object(rf_span text, rf_error *damage)
{
    const size_t flags = JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL;
    const char *opening = find_opening(text);
    json_error_t problem;

    if (!opening) {
        rf_error_set(damage, RF_FAILED, "holds no JSON object");
        return NULL;
    }
    rf_span rest = rf_span_between(opening, rf_span_end(text));
    json_t *object = json_loadb(rest.start, rest.length, flags, &problem);

    if (!object) {
        rf_buffer repaired = {0};

        rf_buffer_append(&repaired, rest.start, rest.length);
        replace_all(&repaired, "\": NaN", "\":null");
        replace_all(&repaired, "\": Infinity", "\":     null");
        replace_all(&repaired, "\": -Infinity", "\":      null");
        object = json_loadb(repaired.data, repaired.length, flags, &problem);
        rf_buffer_release(&repaired);
    }
    if (!object) {
        rf_error_set(damage, RF_FAILED, "line %zu: its JSON is cut or broken (%s)",
                     rf_span_line_of(text, opening) + (size_t)problem.line - 1, problem.text);
    }
    return object;
}

bool rf_json_report_real(const json_t *value, double *real)
{
    if (json_is_number(value)) {
        *real = json_number_value(value);
        return true;
    }
    return rf_local_number_parse(rf_span_trim(rf_json_report_text(value)), real);
}

rf_span rf_json_report_text(const json_t *value)
{
    return rf_span_of(json_is_string(value) ? json_string_value(value) : "");
}

rf_span rf_json_report_member_text(const json_t *object, const char *key)
{
    return rf_json_report_text(json_object_get(object, key));
}
