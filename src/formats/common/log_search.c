#include "formats/common/log_search.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/messy_text.h"

enum { BYTES_SEARCHED = 1 << 26 };

/* Stretches overlap, as it may take several lines to tell a format. */
enum { STEP = RF_SNIFF_BYTES * 3 / 4 };

/* Each run of NULs becomes a line's end. */
static void copy_stretch(rf_span text, rf_buffer *stretch)
{
    stretch->length = 0;
    char *copy = rf_buffer_extend(stretch, text.length);
    size_t length = 0;

    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] != '\0') {
            copy[length++] = text.start[i];
        } else if (length > 0 && copy[length - 1] != '\n') {
            copy[length++] = '\n';
        }
    }
    stretch->length = length;
}

static const rf_format *find_format(rf_span stretch, const rf_format *only)
{
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if ((*format)->recognises && (!only || *format == only) &&
            rf_messy_text_matches(stretch, (*format)->recognises)) {
            return *format;
        }
    }
    return NULL;
}

/* To the start of a line, unless that is too long to be any format's. */
static rf_span step_on(rf_span rest)
{
    rf_span passed = {rest.start, RF_MIN(rest.length, STEP)};
    const char *newline = rest.length > STEP ? rf_span_find_last(passed, "\n") : NULL;

    return rf_span_between(newline ? newline + 1 : rf_span_end(passed), rf_span_end(rest));
}

const rf_format *rf_search_log(const char *path, const rf_format *only, rf_buffer *stretch)
{
    const rf_format *found = NULL;
    rf_content log = {0};
    rf_error ignored;
    bool is_loaded = rf_content_load_text_start(&log, path, BYTES_SEARCHED, &ignored);

    for (rf_span rest = log.bytes;
         is_loaded && !found && rest.length > 0 && rf_may_continue(&ignored);
         rest = step_on(rest)) {
        copy_stretch((rf_span){rest.start, RF_MIN(rest.length, RF_SNIFF_BYTES)}, stretch);
        found = find_format((rf_span){rf_buffer_text(stretch), stretch->length}, only);
    }
    rf_content_release(&log);
    return found;
}
