#include "input/logs.h"

#include "base/memory.h"
#include "formats/common/log_search.h"
#include "formats/common/rank_names.h"
#include "input/archives.h"
#include "input/unknown_files.h"
#include "io/file_buffer.h"
#include "io/path.h"

#include <stdlib.h>

enum { LETTERS_PER_CONTROL_BYTE = 50 };

/* NULs do not count: a file system leaves them in a log that several nodes append to. */
static bool is_text(rf_span start)
{
    size_t letters = 0;
    size_t controls = 0;

    for (size_t i = 0; i < start.length; i++) {
        unsigned char byte = (unsigned char)start.start[i];

        letters += byte >= ' ';
        controls += byte < ' ' && !strchr("\a\b\t\n\v\f\r", byte);
    }
    return controls * LETTERS_PER_CONTROL_BYTE <= letters;
}

static bool could_be_log(const rf_source *source)
{
    char *other_kind = rf_unknown_files_explain((rf_sources){source, 1});
    rf_file_buffer start = {0};
    rf_error ignored;
    bool could = !other_kind && !rf_archive_has_name(source->path) &&
                 rf_file_buffer_load_text_start(&start, source->path, RF_SNIFF_BYTES, &ignored) &&
                 is_text(start.bytes) && !rf_archive_has_start(start.bytes) &&
                 !rf_span_starts_with(start.bytes, RF_ZIP_MAGIC);

    rf_file_buffer_release(&start);
    free(other_kind);
    return could;
}

void rf_logs_identify(const rf_format *only, rf_source *source)
{
    rf_buffer range = {0};
    bool may_find = (!only || only->recognises) && could_be_log(source);
    const rf_format *format = may_find ? rf_log_search_find(source->path, only, &range) : NULL;

    if (format) {
        source->claim = format->claim_content(source->path, rf_buffer_span(&range));
        source->format = source->claim.preference != RF_UNCLAIMED ? format : NULL;
    }
    rf_buffer_release(&range);
}

void rf_logs_prefer_samples(rf_source *source)
{
    rf_source again = {.path = source->path};

    rf_logs_identify(NULL, &again);
    if (again.format && !again.format->lies_in_logs &&
        again.claim.preference <= source->claim.preference) {
        *source = again;
    }
}

/* The name without its digits, valid until `storage` is used again. */
static rf_span pattern_of(const rf_source *source, rf_buffer *storage)
{
    storage->length = 0;
    for (const char *at = rf_path_base(source->path); *at; at++) {
        rf_buffer_append(storage, at, !rf_is_digit(*at));
    }
    return rf_span_of(rf_buffer_text(storage));
}

void rf_logs_identify_all(const rf_format *only, rf_source_list *files)
{
    rf_strings patterns = {0};
    rf_buffer storage = {0};
    bool has_readable = false;

    for (size_t i = 0; i < files->count; i++) {
        const rf_source *source = &files->items[i];
        const rf_format *format = source->format;

        if (format && (!only || format == only) && !source->claim.is_companion) {
            has_readable = true;
            if (format->recognises && source->claim.rank >= 0) {
                rf_strings_add(&patterns, pattern_of(source, &storage));
            }
        }
    }
    for (size_t i = 0; i < files->count; i++) {
        rf_source *source = &files->items[i];

        if (!source->format &&
            (!has_readable ||
             rf_strings_find(&patterns, pattern_of(source, &storage)) != RF_NONE)) {
            rf_logs_identify(only, source);
        }
    }
    rf_strings_release(&patterns);
    rf_buffer_release(&storage);
}

/* The highest rank that the files outside logs may have, or -1 if there are no such files. */
static int64_t last_measured_rank(rf_sources files)
{
    int64_t last = -1;

    for (size_t i = 0; i < files.count; i++) {
        const rf_source *source = &files.items[i];

        if (!source->format->lies_in_logs) {
            last = RF_MAX(last, source->claim.rank >= 0 ? source->claim.rank : INT32_MAX);
        }
    }
    return last;
}

/* Of one format's files, those fit that have the run's ranks, or one alone that has no rank. */
static void sort_out_logs(rf_discovery *result, rf_sources files, int64_t last_rank)
{
    int32_t *ranks = rf_rank_names_find_all(files);

    for (size_t i = 0; i < files.count; i++) {
        bool fits = ranks[i] < 0 ? files.count == 1 : ranks[i] <= last_rank;

        rf_source_list_add(fits ? &result->chosen : &result->skipped, files.items[i]);
    }
    free(ranks);
}

void rf_logs_choose_fitting(rf_discovery *result, rf_source_list *preferred)
{
    int64_t last_rank = last_measured_rank((rf_sources){preferred->items, preferred->count});

    rf_source_list_sort(preferred);
    for (rf_sources files = {0}; rf_source_list_next_format(preferred, &files);) {
        if (files.items->format->lies_in_logs && last_rank >= 0) {
            sort_out_logs(result, files, last_rank);
            continue;
        }
        for (size_t i = 0; i < files.count; i++) {
            rf_source_list_add(&result->chosen, files.items[i]);
        }
    }
}
