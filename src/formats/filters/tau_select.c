/* In TAU's lists of routines, # matches any text and ? any byte. Nothing can be escaped. */
#include "formats/filters/exclusions.h"
#include "formats/filters/filters.h"

#define END_OF_LIST "END_EXCLUDE_LIST"

/* TAU stops reading at a line that does not fit its buffer. */
enum { MAX_LINE_BYTES = 2047 };

/* A quote at the start of a line would open a quoted name. */
static bool needs_wildcard(char byte)
{
    return (unsigned char)byte < ' ' || byte == '#' || byte == '?' || byte == '"';
}

static void print_rule(rf_span name, rf_buffer *out)
{
    const char *quote = rf_span_is(name, END_OF_LIST) ? "\"" : "";

    rf_buffer_append_text(out, quote);
    for (size_t i = 0; i < name.length; i++) {
        rf_buffer_append(out, needs_wildcard(name.start[i]) ? "?" : &name.start[i], 1);
    }
    rf_buffer_print(out, "%s\n", quote);
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    static const rf_exclusions_syntax syntax = {
        "BEGIN_EXCLUDE_LIST\n", END_OF_LIST "\n", MAX_LINE_BYTES, needs_wildcard, print_rule,
    };

    return rf_exclusions_write(context, summary, &syntax, path, error);
}

const rf_format rf_format_tau_select = {
    .name = "tau-select",
    .description = "the regions to leave uninstrumented, as a select file for TAU",
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = write_profile,
};
