#include "pipeline/job/names.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/path.h"

#include <errno.h>
#include <sys/stat.h>

void rf_names_release(rf_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i]);
    }
    free(names->items);
    *names = (rf_names){0};
}

void rf_names_take(rf_names *names, char *name)
{
    RF_RESERVE(names->items, names->capacity, names->count + 1);
    names->items[names->count++] = name;
}

static void append_parts(rf_buffer *out, const char *path)
{
    rf_span rest = rf_span_of(path);

    if (*path == '/') {
        out->length = 0;
        rf_buffer_append_text(out, "/");
    }
    for (rf_span part; rf_span_next_field(&rest, "/", &part);) {
        if (part.length == 0 || rf_span_is(part, ".")) {
            continue;
        }
        if (out->length > 0 && out->data[out->length - 1] != '/') {
            rf_buffer_append_text(out, "/");
        }
        rf_buffer_append(out, part.start, part.length);
    }
}

char *rf_path_from(const char *directory, const char *path)
{
    const char *home = getenv("HOME");
    bool is_at_home = home && rf_span_starts_with(rf_span_of(path), "~/");
    rf_buffer joined = {0};

    append_parts(&joined, is_at_home ? home : directory);
    append_parts(&joined, is_at_home ? path + 2 : path);
    if (joined.length == 0) {
        rf_buffer_append_text(&joined, ".");
    }
    rf_buffer_text(&joined);
    return joined.data;
}

bool rf_path_has_part(const char *path, const char *part)
{
    rf_span rest = rf_span_of(path);

    for (rf_span next; rf_span_next_field(&rest, "/", &next);) {
        if (rf_span_is(next, part)) {
            return true;
        }
    }
    return false;
}

bool rf_path_prepare(const char *path, rf_error *error)
{
    char *directory = rf_path_directory(path);
    bool is_there = rf_path_is_directory(directory);
    bool ok = true;

    free(directory);
    for (const char *end = strchr(path + 1, '/'); ok && !is_there && end;
         end = strchr(end + 1, '/')) {
        directory = rf_span_copy(rf_span_between(path, end));
        if (mkdir(directory, 0777) != 0 && errno != EEXIST) {
            ok = rf_fail_system(error, directory, "create");
        }
        free(directory);
    }
    return ok;
}
