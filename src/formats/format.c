#include "formats/format.h"

#include "io/path.h"

#include <stdlib.h>

bool rf_format_can_read(const rf_format *format)
{
    return format->read_profile || format->open_trace;
}

bool rf_format_can_write(const rf_format *format)
{
    return format->write_profile || format->write_trace;
}

void rf_formats_print(bool (*test)(const rf_format *format), rf_buffer *out)
{
    const char *separator = "";

    for (const rf_format *const *format = rf_formats; *format; format++) {
        if (test(*format)) {
            rf_buffer_print(out, "%s%s", separator, (*format)->name);
            separator = ", ";
        }
    }
}

const rf_format *rf_format_find(const char *name, bool (*test)(const rf_format *format),
                                const char *option, rf_error *error)
{
    rf_buffer names = {0};

    for (const rf_format *const *format = rf_formats; *format; format++) {
        if (test(*format) && strcmp((*format)->name, name) == 0) {
            return *format;
        }
    }
    rf_formats_print(test, &names);
    rf_error_set(error, RF_WRONG_USAGE, "%s cannot be '%s'; choose from %s", option, name,
                 rf_buffer_text(&names));
    rf_buffer_release(&names);
    return NULL;
}

bool rf_format_owns_folder_of(const rf_format *format, const char *path)
{
    char *folder = rf_path_directory(path);
    bool is_claimed =
        format && format->claims_subdirectory && format->claims_subdirectory(rf_path_base(folder));

    free(folder);
    return is_claimed;
}
