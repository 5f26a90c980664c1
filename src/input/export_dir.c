#include "input/export_dir.h"

#include "base/memory.h"
#include "formats/otf2/otf2_format.h"
#include "input/archives.h"
#include "io/file_buffer.h"
#include "io/path.h"

enum { TAR_HEADER_BYTES = 512 };

bool rf_export_dir_takes_as_is(const char *path)
{
    static const char *const endings[] = {".cubex",   ".slog2",      ".ppk",    ".h5",
                                          ".pftrace", ".pftrace.gz", ".xml.gz", NULL};

    return rf_span_ends_with_any(rf_span_of(path), endings) || rf_archive_has_name(path);
}

bool rf_export_dir_is_one(const rf_source_list *files)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].format && !rf_export_dir_takes_as_is(files->items[i].path)) {
            return false;
        }
    }
    return true;
}

/* A tar file starts with the name of its first member. */
static bool starts_with_anchor(const char *path, rf_span stem)
{
    char *anchor = rf_text_format("%.*s.otf2", (int)stem.length, stem.start);
    rf_file_buffer start = {0};
    rf_error ignored;
    bool does = rf_file_buffer_load_start(&start, path, TAR_HEADER_BYTES, &ignored) &&
                strcmp(start.bytes.start, anchor) == 0;

    rf_file_buffer_release(&start);
    free(anchor);
    return does;
}

const rf_format *rf_export_dir_packed_format(const char *path)
{
    rf_span stem = rf_span_of(rf_path_base(path));

    if (!rf_span_drop_suffix(&stem, ".tgz")) {
        return NULL;
    }
    if (starts_with_anchor(path, stem)) {
        return &rf_format_otf2;
    }
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if (rf_format_can_read(*format) && rf_span_is(stem, (*format)->name)) {
            return *format;
        }
    }
    return NULL;
}

rf_preference rf_export_dir_preference(const rf_source *source)
{
    bool was_profiles = strcmp(rf_path_base(source->path), "tau-profile.ppk") == 0;

    return was_profiles ? RF_PREFER_PROFILES : source->claim.preference;
}
