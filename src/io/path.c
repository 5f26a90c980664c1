#include "io/path.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAX_OPEN_DIRECTORIES = 8 };

const char *rf_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *rf_path_join(const char *directory, const char *name)
{
    rf_buffer path = {0};

    rf_buffer_append_text(&path, directory);
    rf_buffer_append_text(&path, rf_span_ends_with(rf_span_of(directory), "/") ? "" : "/");
    rf_buffer_append(&path, name, strlen(name) + 1);
    return path.data;
}

char *rf_path_directory(const char *path)
{
    rf_span directory = rf_span_between(path, rf_path_base(path));

    if (directory.length > 1) {
        directory.length--;
    }
    return directory.length > 0 ? rf_span_copy(directory) : rf_text_copy(".");
}

char *rf_path_beside(const char *path, const char *name)
{
    return rf_text_format("%.*s%s", (int)(rf_path_base(path) - path), path, name);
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
    return rf_buffer_take_text(&joined);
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

char *rf_path_escape_wildcards(const char *path)
{
    rf_buffer escaped = {0};

    for (; *path; path++) {
        rf_buffer_print(&escaped, "%s%c", strchr("*?[]{},\\", *path) ? "\\" : "", *path);
    }
    return rf_buffer_take_text(&escaped);
}

const char *rf_path_temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");

    return directory && *directory ? directory : "/tmp";
}

char *rf_path_own_program(void)
{
    char *path = realpath("/proc/self/exe", NULL);

    return path ? path : rf_text_copy("rankfold");
}

bool rf_path_exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

bool rf_path_is_directory(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

uint64_t rf_path_bytes(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool rf_path_is_within(const char *path, const char *directory)
{
    char *inner = realpath(path, NULL);
    char *outer = realpath(directory, NULL);
    bool is_within = false;

    if (inner && outer) {
        rf_span rest = rf_span_of(inner);

        is_within = rf_span_skip(&rest, outer) &&
                    (rest.length == 0 || rest.start[0] == '/' || strcmp(outer, "/") == 0);
    }
    free(inner);
    free(outer);
    return is_within;
}

/* Looks afterwards, since another process may make it at any moment. */
static bool make_directory(const char *path, rf_error *error)
{
    int cause = mkdir(path, 0777) == 0 ? 0 : errno;

    if (cause == 0 || rf_path_is_directory(path)) {
        return true;
    }
    errno = cause;
    return rf_fail_system(error, path, "create");
}

bool rf_path_make_directories(const char *directory, rf_error *error)
{
    if (rf_path_is_directory(directory)) {
        return true;
    }
    char *path = rf_path_join(directory, "");
    bool ok = true;

    for (char *slash = strchr(path + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = make_directory(path, error);
        *slash = '/';
    }
    free(path);
    return ok;
}

bool rf_path_make_parents(const char *path, rf_error *error)
{
    char *directory = rf_path_directory(path);
    bool ok = rf_path_make_directories(directory, error);

    free(directory);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

bool rf_path_remove(const char *path, rf_error *error)
{
    if (nftw(path, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) != 0) {
        return rf_fail_system(error, path, "remove");
    }
    return true;
}
