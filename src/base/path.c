#include "base/path.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/text.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_OPEN_DIRECTORIES = 8 };

const char *rf_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *rf_path_join(const char *directory, const char *name)
{
    bool has_slash = rf_span_ends_with(rf_span_of(directory), "/");

    return rf_text_format("%s%s%s", directory, has_slash ? "" : "/", name);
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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

bool rf_path_remove(const char *path, rf_error *error)
{
    if (nftw(path, remove_entry, MOST_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) != 0) {
        return rf_fail_system(error, path, "remove");
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool rf_listing_read(rf_listing *listing, const char *directory, rf_error *error)
{
    DIR *stream = opendir(directory);
    size_t capacity = 0;

    *listing = (rf_listing){0};
    if (!stream) {
        return rf_fail_system(error, directory, "list");
    }
    for (struct dirent *entry = readdir(stream); entry; entry = readdir(stream)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            RF_RESERVE(listing->names, capacity, listing->count + 1);
            listing->names[listing->count++] = rf_text_copy(entry->d_name);
        }
    }
    closedir(stream);
    rf_sort(listing->names, listing->count, sizeof *listing->names, compare_names);
    return true;
}

void rf_listing_release(rf_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->names[i]);
    }
    free(listing->names);
    *listing = (rf_listing){0};
}
