#include "report/markup.h"

#include "base/utf8.h"

#include <strings.h>

bool rf_markup_parse_picture_kind(const char *path, rf_picture_kind *kind, rf_error *error)
{
    const char *dot = strrchr(path, '.');
    const char *ending = dot ? dot : "";

    *kind = strcasecmp(ending, ".svg") == 0 ? RF_PICTURE_SVG : RF_PICTURE_HTML;
    return *kind == RF_PICTURE_SVG || strcasecmp(ending, ".html") == 0 ||
           strcasecmp(ending, ".htm") == 0 ||
           rf_fail_usage(error, "%s: cannot tell what to write; end the name in .html or .svg",
                         path);
}

void rf_markup_print_text(const char *text, rf_buffer *out)
{
    rf_buffer repaired = {0};
    rf_buffer printable = {0};

    rf_utf8_append_repaired(&repaired, rf_span_of(text));
    rf_utf8_append_printable(&printable, rf_buffer_span(&repaired));
    for (rf_span rest = rf_buffer_span(&printable); rest.length > 0;) {
        /* XML has no way to write U+FFFE and U+FFFF. */
        if (rf_span_skip(&rest, "\xEF\xBF\xBE") || rf_span_skip(&rest, "\xEF\xBF\xBF")) {
            rf_buffer_append_text(out, "\xEF\xBF\xBD");
            continue;
        }
        if (strchr("<>&\"'", *rest.start)) {
            rf_buffer_print(out, "&#%d;", *rest.start);
        } else {
            rf_buffer_append(out, rest.start, 1);
        }
        rest = rf_span_between(rest.start + 1, rf_span_end(rest));
    }
    rf_buffer_release(&repaired);
    rf_buffer_release(&printable);
}
