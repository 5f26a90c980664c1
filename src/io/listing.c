#include "io/listing.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>

typedef struct {
    char *name;
    bool is_plain_file;
} listed;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const listed *)a)->name, ((const listed *)b)->name);
}

/* Only errno tells a failure from the end. */
static struct dirent *next_entry(DIR *stream)
{
    errno = 0;
    return readdir(stream);
}

bool rf_listing_read(rf_listing *listing, const char *directory, rf_error *error)
{
    DIR *stream = opendir(directory);
    listed *entries = NULL;
    size_t capacity = 0;
    size_t count = 0;

    *listing = (rf_listing){0};
    if (!stream) {
        return rf_fail_system(error, directory, "list");
    }
    for (struct dirent *entry; (entry = next_entry(stream));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            RF_RESERVE(entries, capacity, count + 1);
            entries[count++] = (listed){rf_text_copy(entry->d_name), entry->d_type == DT_REG};
        }
    }
    bool ok = errno == 0 || rf_fail_system(error, directory, "list");

    closedir(stream);
    rf_sort(entries, count, sizeof *entries, compare_names);
    *listing =
        (rf_listing){rf_allocate(count, sizeof(char *)), rf_allocate(count, sizeof(bool)), count};
    for (size_t i = 0; i < count; i++) {
        listing->names[i] = entries[i].name;
        listing->is_plain_file[i] = entries[i].is_plain_file;
    }
    free(entries);
    if (!ok) {
        rf_listing_release(listing);
    }
    return ok;
}

void rf_listing_release(rf_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->names[i]);
    }
    free(listing->names);
    free(listing->is_plain_file);
    *listing = (rf_listing){0};
}
