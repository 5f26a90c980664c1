/* A stored list is a NUL, its labels, each item with its name and a NUL, and a hash of all that. */
#include "io/file_list.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "io/file.h"
#include "io/file_buffer.h"

#include <fcntl.h>
#include <unistd.h>

/* It seeds the hash, so that another layout is never taken for this one. */
enum { LAYOUT_VERSION = 1 };

static uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

rf_file_stamp rf_file_stamp_of(const struct stat *status)
{
    return (rf_file_stamp){status->st_ino, status->st_nlink, (uint64_t)status->st_size,
                           nanoseconds_of(status->st_mtim), nanoseconds_of(status->st_ctim)};
}

bool rf_file_stamp_take(const char *path, rf_file_stamp *stamp)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    bool ok = descriptor >= 0 && fstat(descriptor, &status) == 0;

    *stamp = ok ? rf_file_stamp_of(&status) : (rf_file_stamp){0};
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

void rf_file_list_release(rf_file_list *list)
{
    rf_strings_release(&list->names);
    free(list->items);
    *list = (rf_file_list){0};
}

rf_listed_file *rf_file_list_add(rf_file_list *list, const char *name, rf_listed_file file)
{
    size_t known = list->names.count;
    uint32_t id = rf_strings_add(&list->names, rf_span_of(name));

    if (id == known) {
        RF_RESERVE(list->items, list->capacity, known + 1);
        list->items[id] = file;
    }
    return &list->items[id];
}

const rf_listed_file *rf_file_list_find(const rf_file_list *list, const char *name)
{
    uint32_t id = rf_strings_find(&list->names, rf_span_of(name));

    return id == RF_NONE ? NULL : &list->items[id];
}

bool rf_file_list_save(const rf_file_list *list, const char *path, rf_error *error)
{
    rf_buffer bytes = {0};

    /* No gzip file starts with a NUL, so loading will take the bytes as they are. */
    rf_buffer_append(&bytes, "", 1);
    rf_buffer_append(&bytes, list->labels, sizeof list->labels);
    for (size_t i = 0; i < list->names.count; i++) {
        rf_buffer_append(&bytes, &list->items[i], sizeof *list->items);
        rf_buffer_append(&bytes, list->names.items[i].start, list->names.items[i].length + 1);
    }
    uint64_t hash = rf_hash(bytes.data, bytes.length, LAYOUT_VERSION);

    rf_buffer_append(&bytes, &hash, sizeof hash);
    unlink(path);
    bool ok = rf_file_save(path, bytes.data, bytes.length, error);

    rf_buffer_release(&bytes);
    return ok;
}

static bool parse(rf_file_list *list, rf_span bytes)
{
    uint64_t hash;

    if (bytes.length < 1 + sizeof list->labels + sizeof hash) {
        return false;
    }
    const char *end = rf_span_end(bytes) - sizeof hash;
    const char *at = bytes.start + 1 + sizeof list->labels;

    memcpy(&hash, end, sizeof hash);
    if (hash != rf_hash(bytes.start, bytes.length - sizeof hash, LAYOUT_VERSION)) {
        return false;
    }
    memcpy(list->labels, bytes.start + 1, sizeof list->labels);
    for (rf_listed_file file; end - at > (ptrdiff_t)sizeof file;) {
        const char *name = at + sizeof file;

        memcpy(&file, at, sizeof file);
        rf_file_list_add(list, name, file);
        at = name + strlen(name) + 1;
    }
    return true;
}

bool rf_file_list_load(rf_file_list *list, const char *path)
{
    rf_file_buffer content = {0};
    rf_error ignored;
    bool ok = rf_file_buffer_load(&content, path, &ignored) && parse(list, content.bytes);

    rf_file_buffer_release(&content);
    return ok;
}
