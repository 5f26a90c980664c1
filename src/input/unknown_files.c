#include "input/unknown_files.h"

#include "base/memory.h"
#include "formats/hpctoolkit/hpctoolkit.h"
#include "formats/nsys/nsys.h"
#include "input/archives.h"
#include "io/path.h"

#include <fnmatch.h>

const rf_format *rf_unknown_files_viewer_format_of(const char *path)
{
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if ((*format)->usual_name && fnmatch((*format)->usual_name, rf_path_base(path), 0) == 0) {
            return *format;
        }
    }
    return NULL;
}

/* Whether its name without .gz would be read. */
static bool needs_unpacking(const char *path)
{
    rf_span name = rf_span_of(path);

    if (!rf_span_drop_suffix(&name, ".gz") || rf_archive_has_name(path)) {
        return false;
    }
    char *plain = rf_span_copy(name);
    bool is_known = false;

    for (const rf_format *const *format = rf_formats; *format && !is_known; format++) {
        is_known = (*format)->claim_name && (*format)->claim_name(plain).preference != RF_UNCLAIMED;
    }
    free(plain);
    return is_known;
}

static bool is_packed_otherwise(const char *path)
{
    static const char *const endings[] = {".zip", ".bz2", ".tbz", ".xz", ".txz", ".zst", NULL};

    return rf_span_ends_with_any(rf_span_of(path), endings);
}

static const char *advice_for(const char *path)
{
    const char *advice = rf_hpctoolkit_advice(path);

    return advice ? advice : rf_nsys_advice(path);
}

char *rf_unknown_files_explain(rf_sources files)
{
    for (size_t i = 0; i < files.count; i++) {
        if (!files.items[i].format && needs_unpacking(files.items[i].path)) {
            return rf_text_format("%s: this kind of file is not read from gzip; unpack it with "
                                  "gunzip, or pack the whole run as a .tgz",
                                  files.items[i].path);
        }
    }
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i].path;
        const rf_format *format =
            files.items[i].format ? NULL : rf_unknown_files_viewer_format_of(path);
        const char *advice = files.items[i].format ? NULL : advice_for(path);

        if (!files.items[i].format && is_packed_otherwise(path)) {
            return rf_text_format("%s: only gzip and tar are opened; unpack it first", path);
        }
        if (advice) {
            return rf_text_format("%s: %s", path, advice);
        }
        if (format) {
            return rf_text_format("%s: rankfold writes %s for viewers, and does not read it; use "
                                  "the run that it was made from",
                                  path, format->name);
        }
    }
    return NULL;
}

bool rf_unknown_files_fail(const char *path, const char *problem, rf_sources files, rf_error *error)
{
    char *reason = rf_unknown_files_explain(files);
    rf_buffer names = {0};

    if (reason) {
        rf_error_set(error, RF_FAILED, "%s", reason);
    } else {
        rf_formats_print(rf_format_can_read, &names);
        rf_error_set(error, RF_FAILED, "%s: %s; text must be UTF-8, and rankfold reads %s", path,
                     problem, rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    free(reason);
    return false;
}
