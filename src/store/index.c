#include "store/index.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "io/file_buffer.h"
#include "io/path.h"
#include "store/digest.h"

#include <jansson.h>
#include <sys/stat.h>

void rf_entries_release(rf_entries *entries)
{
    free(entries->items);
    rf_strings_release(&entries->strings);
    *entries = (rf_entries){0};
}

void rf_entries_add(rf_entries *entries, rf_entry entry)
{
    size_t place = entries->count++;

    /* A pending file's name must keep its bytes. */
    if (*entry.object) {
        entry.name = rf_strings_keep_text(&entries->strings, entry.name);
    } else {
        uint32_t id = rf_strings_add(&entries->strings, rf_span_of(entry.name));

        entry.name = entries->strings.items[id].start;
    }
    entry.label = rf_strings_keep_text(&entries->strings, entry.label);
    entry.object = rf_strings_keep_text(&entries->strings, entry.object);
    RF_RESERVE(entries->items, entries->capacity, entries->count);
    for (; place > 0 && entries->items[place - 1].time < entry.time; place--) {
        entries->items[place] = entries->items[place - 1];
    }
    entries->items[place] = entry;
}

static bool parse_entries(rf_span text, rf_entries *entries)
{
    json_t *list = json_loadb(text.start, text.length, 0, NULL);
    bool ok = json_is_array(list);

    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        rf_entry entry;
        json_int_t time;

        ok = json_unpack(json_array_get(list, i), "{s:s, s:s, s:s, s:I}", "name", &entry.name,
                         "label", &entry.label, "object", &entry.object, "time_ns", &time) == 0 &&
             strlen(entry.object) == RF_SHA256_DIGITS &&
             rf_store_is_hexadecimal(rf_span_of(entry.object));
        if (ok) {
            entry.time = time;
            rf_entries_add(entries, entry);
        }
    }
    json_decref(list);
    return ok;
}

/* A line with the SHA-256 of the rest, then JSON. */
static bool parse_index(rf_span text, rf_entries *entries)
{
    rf_span checksum;

    return rf_span_next_line(&text, &checksum) &&
           rf_span_is(checksum, rf_digest_sha256(text).text) && parse_entries(text, entries);
}

bool rf_index_read(const rf_store *store, const char *commit, rf_entries *entries, rf_error *error)
{
    char *path = rf_store_path(store, "index/%s", commit);
    rf_file_buffer content = {0};
    bool ok =
        !rf_path_exists(path) ||
        (rf_file_buffer_load(&content, path, error) &&
         (parse_index(content.bytes, entries) ||
          rf_fail(error,
                  "%s: is damaged; restore it, or delete it and add this commit's results again",
                  path)));

    rf_file_buffer_release(&content);
    free(path);
    return ok;
}

static void print_entries(const rf_entries *entries, rf_buffer *out)
{
    json_t *list = json_array();

    for (size_t i = 0; i < entries->count; i++) {
        const rf_entry *entry = &entries->items[i];

        json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:I}", "name", entry->name, "label",
                                              entry->label, "object", entry->object, "time_ns",
                                              (json_int_t)entry->time));
    }
    size_t length = json_dumpb(list, NULL, 0, JSON_INDENT(1));

    json_dumpb(list, rf_buffer_extend(out, length), length, JSON_INDENT(1));
    rf_buffer_append_text(out, "\n");
    json_decref(list);
}

bool rf_index_write(const rf_store *store, const char *commit, const rf_entries *entries,
                    rf_error *error)
{
    char *path = rf_store_path(store, "index/%s", commit);
    rf_buffer body = {0};

    print_entries(entries, &body);
    char *text = rf_text_format("%s\n%s", rf_digest_sha256(rf_buffer_span(&body)).text,
                                rf_buffer_text(&body));
    bool ok = entries->count > 0 ? rf_store_save_durably(path, rf_span_of(text), error)
                                 : rf_path_remove(path, error);

    rf_buffer_release(&body);
    free(text);
    free(path);
    return ok;
}

/* A directory that is not there is empty. */
static bool list(const rf_store *store, const char *name, rf_listing *listing, rf_error *error)
{
    char *path = rf_store_path(store, "%s", name);

    *listing = (rf_listing){0};
    bool ok = !rf_path_exists(path) || rf_listing_read(listing, path, error);

    free(path);
    return ok;
}

bool rf_pending_read(const rf_store *store, rf_entries *entries, rf_error *error)
{
    rf_listing listing;
    bool ok = list(store, "pending", &listing, error);

    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.names[i];
        char *path = rf_store_path(store, "pending/%s", name);
        struct stat status;

        if (name[0] != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            rf_entries_add(entries, (rf_entry){name, "", "",
                                               status.st_mtim.tv_sec * INT64_C(1000000000) +
                                                   status.st_mtim.tv_nsec});
        }
        free(path);
    }
    rf_listing_release(&listing);
    return ok;
}

bool rf_indexed_commits(const rf_store *store, rf_strings *commits, rf_error *error)
{
    rf_listing listing;
    bool ok = list(store, "index", &listing, error);

    for (size_t i = 0; i < listing.count; i++) {
        if (rf_store_is_hexadecimal(rf_span_of(listing.names[i]))) {
            rf_strings_add(commits, rf_span_of(listing.names[i]));
        }
    }
    rf_listing_release(&listing);
    return ok;
}
