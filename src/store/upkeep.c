#include "store/upkeep.h"

#include "io/path.h"
#include "store/index.h"
#include "store/objects.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

/* Files in tmp/ and pending/ are written without the lock, so only old ones are surely abandoned.
 */
enum { SECONDS_UNTIL_ABANDONED = 2 * 24 * 3600 };

static bool add_registered(const rf_store *store, const char *commit, rf_strings *objects,
                           rf_error *error)
{
    rf_entries entries = {0};
    bool ok = rf_index_read(store, commit, &entries, error);

    for (size_t i = 0; i < entries.count; i++) {
        rf_strings_add(objects, rf_span_of(entries.items[i].object));
    }
    rf_entries_release(&entries);
    return ok;
}

static bool add_stored_in(const rf_store *store, const char *prefix, rf_strings *objects,
                          rf_error *error)
{
    char *directory = rf_store_path(store, "objects/%s", prefix);
    rf_listing listing;
    bool ok = rf_listing_read(&listing, directory, error);

    for (size_t i = 0; i < listing.count; i++) {
        char *object = rf_text_format("%s%s", prefix, listing.names[i]);

        if (strlen(object) == RF_SHA256_DIGITS && rf_store_is_hexadecimal(rf_span_of(object))) {
            rf_strings_add(objects, rf_span_of(object));
        }
        free(object);
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

static bool add_stored(const rf_store *store, rf_strings *objects, rf_error *error)
{
    char *directory = rf_store_path(store, "objects");
    rf_listing listing = {0};
    bool ok = !rf_path_exists(directory) || rf_listing_read(&listing, directory, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        ok =
            strlen(listing.names[i]) != 2 || add_stored_in(store, listing.names[i], objects, error);
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

bool rf_upkeep_verify(rf_log *log, const rf_store *store, rf_store_size *checked, rf_error *error)
{
    rf_strings commits = {0};
    rf_strings objects = {0};
    size_t faults = 0;
    bool ok = rf_indexed_commits(store, &commits, error) && add_stored(store, &objects, error);

    for (size_t i = 0; ok && i < commits.count; i++) {
        if (!add_registered(store, commits.items[i].start, &objects, error)) {
            rf_warn(log, "%s", error->message);
            faults++;
        }
    }
    for (size_t i = 0; ok && i < objects.count; i++) {
        if (!rf_object_extract(store, objects.items[i].start, NULL, error)) {
            rf_warn(log, "%s", error->message);
            faults++;
        }
    }
    *checked = (rf_store_size){commits.count, objects.count};
    rf_strings_release(&commits);
    rf_strings_release(&objects);
    return ok &&
           (faults == 0 ||
            rf_fail(error,
                    "%s: %zu file%s damaged or missing; adding a summary again mends its object",
                    store->folder, faults, faults == 1 ? " is" : "s are"));
}

/* Removes entries whose names hold `mark`, and that are at least `min_age` seconds old. */
static bool sweep(const rf_store *store, const char *name, const char *mark, time_t min_age,
                  size_t *removed, rf_error *error)
{
    char *directory = rf_store_path(store, "%s", name);
    rf_listing listing;
    bool ok = rf_listing_read(&listing, directory, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        char *path = rf_path_join(directory, listing.names[i]);
        struct stat status;

        if (strstr(listing.names[i], mark) && lstat(path, &status) == 0 &&
            (min_age == 0 || time(NULL) - status.st_mtime >= min_age)) {
            ok = rf_path_remove(path, error);
            ++*removed;
        }
        free(path);
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

bool rf_upkeep_collect_garbage(rf_store *store, size_t *removed, rf_error *error)
{
    rf_strings commits = {0};
    rf_strings objects = {0};
    bool ok = rf_store_lock(store, error) && rf_indexed_commits(store, &commits, error);

    for (size_t i = 0; ok && i < commits.count; i++) {
        ok = add_registered(store, commits.items[i].start, &objects, error);
    }
    size_t registered = objects.count;

    *removed = 0;
    ok = ok && add_stored(store, &objects, error);
    for (size_t i = registered; ok && i < objects.count; i++) {
        char *path = rf_object_path(store, objects.items[i].start);

        ok = rf_path_remove(path, error);
        ++*removed;
        free(path);
    }
    rf_strings_release(&commits);
    rf_strings_release(&objects);
    return ok && sweep(store, "objects", RF_OUTPUT_MARK, 0, removed, error) &&
           sweep(store, "index", RF_OUTPUT_MARK, 0, removed, error) &&
           sweep(store, "pending", RF_OUTPUT_MARK, SECONDS_UNTIL_ABANDONED, removed, error) &&
           sweep(store, "tmp", "", SECONDS_UNTIL_ABANDONED, removed, error);
}
