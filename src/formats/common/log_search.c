#include "formats/common/log_search.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/rank_labels.h"

enum { BYTES_SEARCHED = 1 << 26 };

/* Ranges overlap, as it may take several lines to tell a format. */
enum { STEP = RF_SNIFF_BYTES * 3 / 4 };

/* Each run of NULs becomes a line's end. */
static void copy_range(rf_span text, rf_buffer *range)
{
    range->length = 0;
    char *copy = rf_buffer_extend(range, text.length);
    size_t length = 0;

    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] != '\0') {
            copy[length++] = text.start[i];
        } else if (length > 0 && copy[length - 1] != '\n') {
            copy[length++] = '\n';
        }
    }
    range->length = length;
}

bool rf_log_search_matches(const char *path, bool (*test)(rf_span text))
{
    rf_file_buffer log = {0};
    rf_error ignored;
    bool matches = rf_file_buffer_load_text_start(&log, path, BYTES_SEARCHED, &ignored) &&
                   rf_rank_labels_matches(log.bytes, test);

    rf_file_buffer_release(&log);
    return matches;
}

/* A format that the whole file contradicts is noted in `refuted`, and is not asked again. */
static const rf_format *find_format(const char *path, rf_span range, const rf_format *only,
                                    rf_map *refuted)
{
    for (uint32_t i = 0; rf_formats[i]; i++) {
        const rf_format *format = rf_formats[i];

        if (!format->recognises || (only && format != only) || rf_map_get(refuted, i) != RF_NONE ||
            !rf_rank_labels_matches(range, format->recognises)) {
            continue;
        }
        if (only || format->claim_content(path, range).preference != RF_UNCLAIMED) {
            return format;
        }
        rf_map_put(refuted, i, 0);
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

const rf_format *rf_log_search_find(const char *path, const rf_format *only, rf_buffer *range)
{
    const rf_format *found = NULL;
    rf_file_buffer log = {0};
    rf_map refuted = {0};
    rf_error ignored;
    bool is_loaded = rf_file_buffer_load_text_start(&log, path, BYTES_SEARCHED, &ignored);

    for (rf_span rest = log.bytes;
         is_loaded && !found && rest.length > 0 && rf_stop_may_continue(&ignored);
         rest = step_on(rest)) {
        copy_range((rf_span){rest.start, RF_MIN(rest.length, RF_SNIFF_BYTES)}, range);
        found = find_format(path, (rf_span){rf_buffer_text(range), range->length}, only, &refuted);
    }
    rf_map_release(&refuted);
    rf_file_buffer_release(&log);
    return found;
}
