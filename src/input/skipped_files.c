#include "input/skipped_files.h"

#include "input/unknown_files.h"
#include "io/path.h"

static const rf_input *find_unreadable(const rf_discovery *discovery, const rf_format *format)
{
    for (size_t i = 0; i < discovery->unreadable.count; i++) {
        if (strcmp(discovery->unreadable.items[i].format, format->name) == 0) {
            return &discovery->unreadable.items[i];
        }
    }
    return NULL;
}

void rf_skipped_files_note(rf_log *log, const rf_discovery *discovery)
{
    for (rf_sources files = {0}; rf_source_list_next_format(&discovery->skipped, &files);) {
        const rf_format *format = files.items->format;
        const rf_input *unreadable = format ? find_unreadable(discovery, format) : NULL;
        rf_buffer names = {0};

        rf_source_list_print_names(files, &names);
        if (!format) {
            char *hint = rf_unknown_files_explain(files);

            rf_note(log, "skipped %zu file%s of no known format (%s)%s%s%s", files.count,
                    rf_plural(files.count), rf_buffer_text(&names),
                    rf_source_list_has_archive(files) ? "; name an archive to read it instead" : "",
                    hint ? "; " : "", hint ? hint : "");
            free(hint);
        } else if (unreadable) {
            rf_note(log, "skipped %zu %s file%s (%s), as %s cannot be read: %s", files.count,
                    format->name, rf_plural(files.count), rf_buffer_text(&names),
                    rf_path_base(unreadable->path), unreadable->message);
        } else if (format == discovery->chosen.items->format) {
            rf_note(log, "skipped %zu other %s file%s (%s); name them to read them instead",
                    files.count, format->name, rf_plural(files.count), rf_buffer_text(&names));
        } else {
            rf_note(log, "skipped %zu %s file%s (%s); --from %s reads them instead", files.count,
                    format->name, rf_plural(files.count), rf_buffer_text(&names), format->name);
        }
        rf_buffer_release(&names);
    }
}
