#include "formats/common/namesakes.h"

#include "base/memory.h"

void rf_namesakes_release(rf_namesakes *namesakes)
{
    rf_strings_release(&namesakes->names);
    free(namesakes->files);
    *namesakes = (rf_namesakes){0};
}

void rf_namesakes_note(rf_namesakes *namesakes, rf_span name, const char *file)
{
    if (!*file) {
        return;
    }
    size_t known = namesakes->names.count;
    uint32_t id = rf_strings_add(&namesakes->names, rf_span_trim(name));

    if (id == known) {
        RF_RESERVE(namesakes->files, namesakes->capacity, known + 1);
        namesakes->files[id] = file;
    } else if (namesakes->files[id] && strcmp(namesakes->files[id], file) != 0) {
        namesakes->files[id] = NULL;
    }
}

rf_span rf_namesakes_module(const rf_namesakes *namesakes, rf_span name, const char *file)
{
    uint32_t id = rf_strings_find(&namesakes->names, rf_span_trim(name));

    return rf_span_of(id != RF_NONE && !namesakes->files[id] ? file : "");
}
