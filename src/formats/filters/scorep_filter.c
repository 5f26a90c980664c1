/* Score-P splits a filter at blanks, cuts comments at #, and gives each word to fnmatch(). */
#include "formats/filters/exclusions.h"
#include "formats/filters/filters.h"

static bool needs_wildcard(char byte)
{
    return (unsigned char)byte < ' ';
}

static bool is_keyword(rf_span name)
{
    return rf_span_is(name, "INCLUDE") || rf_span_is(name, "EXCLUDE") ||
           rf_span_is(name, "MANGLED") || rf_span_is(name, "DEMANGLED") ||
           rf_span_starts_with(name, "SCOREP_");
}

static void print_rule(rf_span name, rf_buffer *out)
{
    rf_buffer_append_text(out, is_keyword(name) ? "  EXCLUDE \\" : "  EXCLUDE ");
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.start[i];

        if (needs_wildcard(byte)) {
            rf_buffer_append_text(out, "?");
        } else if (byte == '\\') {
            /* Score-P refuses a line that ends in a backslash, even in an escaped one. */
            rf_buffer_append_text(out, "[\\\\]");
        } else {
            rf_buffer_print(out, "%s%c", strchr(" #*?[]", byte) ? "\\" : "", byte);
        }
    }
    rf_buffer_append_text(out, "\n");
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    static const rf_exclusions_syntax syntax = {
        "SCOREP_REGION_NAMES_BEGIN\n",
        "SCOREP_REGION_NAMES_END\n",
        SIZE_MAX,
        needs_wildcard,
        print_rule,
    };

    return rf_exclusions_write(context, summary, &syntax, path, error);
}

const rf_format rf_format_scorep_filter = {
    .name = "scorep-filter",
    .description = "the regions to leave uninstrumented, as a filter for Score-P",
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = write_profile,
};
