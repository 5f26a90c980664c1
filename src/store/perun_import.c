#include "store/perun_import.h"

#include "formats/summary/summary_format.h"
#include "io/file.h"
#include "io/file_buffer.h"
#include "io/path.h"
#include "io/tempfile.h"
#include "pipeline/summarize.h"
#include "store/digest.h"
#include "store/perun_index.h"
#include "store/registry.h"
#include "store/zlib_file.h"

#include <fcntl.h>
#include <jansson.h>
#include <sys/stat.h>

#define MAX_PROFILE_BYTES ((size_t)1 << 31)

typedef struct {
    rf_context silent;
    rf_log *log;
    rf_store *store;
    const char *perun;
    char *scratch;
    rf_import_counts *counts;
} importer;

static void count(const importer *self, bool ok, size_t *successes, const char *name,
                  const rf_error *error)
{
    *(ok ? successes : &self->counts->failed) += 1;
    rf_warn(ok ? NULL : self->log, "skipped %s: %s", name, ok ? "" : error->message);
}

static bool collect(void *state, rf_span bytes, rf_error *error)
{
    rf_buffer *all = state;

    rf_buffer_append(all, bytes.start, bytes.length);
    return all->length <= MAX_PROFILE_BYTES || rf_fail(error, "a profile unpacks to over 2 GiB");
}

/* An object is "profile TYPE LENGTH", a NUL, and the JSON. */
static bool unpack_object(const importer *self, const char *object, rf_buffer *bytes, rf_span *json,
                          rf_error *error)
{
    char *path = rf_text_format("%s/objects/%.2s/%s", self->perun, object, object + 2);
    bool ok = rf_zlib_file_inflate(path, (rf_byte_sink){collect, bytes}, error);
    rf_span whole = rf_buffer_span(bytes);
    const char *nul = memchr(whole.start, '\0', whole.length);

    if (ok && (!nul || !rf_span_starts_with(whole, "profile ") ||
               strcmp(rf_digest_sha1(whole).text, object) != 0)) {
        ok = rf_fail(error, "%s: is damaged, as its content has another hash", path);
    }
    if (ok) {
        *json = rf_span_between(nul + 1, rf_span_end(whole));
    }
    free(path);
    return ok;
}

static void append_word(rf_buffer *label, const json_t *root, const char *section, const char *key)
{
    const char *word = json_string_value(json_object_get(json_object_get(root, section), key));

    if (word && *word) {
        rf_buffer_print(label, "%s%s", label->length > 0 ? " " : "", word);
    }
}

/* Perun compares the profiles that have the same collector, command and workload. */
static void find_label(rf_span json, rf_buffer *label)
{
    json_t *root = json_loadb(json.start, json.length, 0, NULL);

    append_word(label, root, "collector_info", "name");
    append_word(label, root, "header", "cmd");
    append_word(label, root, "header", "params");
    append_word(label, root, "header", "args");
    append_word(label, root, "header", "workload");
    json_decref(root);
}

static bool summarize(const importer *self, const char *path, const char *origin, rf_span json,
                      const char *output, rf_error *error)
{
    rf_buffer label = {0};
    rf_summary summary = {0};

    find_label(json, &label);
    rf_summarize_request request = {
        .input = {&path, 1, "perun"},
        .output = {output, true},
        .command = "rankfold store import",
        .run_name = label.length > 0 ? rf_buffer_text(&label) : NULL,
        .origin = origin,
    };
    bool ok = rf_summarize(&self->silent, &request, &rf_format_summary, &summary, error);

    rf_summary_release(&summary);
    rf_buffer_release(&label);
    return ok;
}

static bool import_entry(const importer *self, const char *commit, const rf_entry *entry,
                         rf_error *error)
{
    char *profile = rf_text_format("%s/%s.perf", self->scratch, entry->object);
    char *summary = rf_path_join(self->scratch, "summary.h5");
    rf_add_request request = {.commit = commit, .name = entry->name, .time = entry->time};
    rf_buffer bytes = {0};
    rf_span json;
    rf_error ignored;
    bool ok = unpack_object(self, entry->object, &bytes, &json, error) &&
              rf_file_save(profile, json.start, json.length, error) &&
              summarize(self, profile, commit, json, summary, error) &&
              rf_registry_add(&self->silent, self->store, summary, request, error);

    rf_path_remove(profile, &ignored);
    rf_buffer_release(&bytes);
    free(summary);
    free(profile);
    return ok;
}

static bool was_imported(const rf_entries *registered, const rf_entry *entry)
{
    for (size_t i = 0; i < registered->count; i++) {
        if (registered->items[i].time == entry->time &&
            strcmp(registered->items[i].name, entry->name) == 0) {
            return true;
        }
    }
    return false;
}

static void import_index(const importer *self, const char *path, const char *commit)
{
    rf_file_buffer content = {0};
    rf_entries entries = {0};
    rf_entries registered = {0};
    rf_error error;
    bool ok = rf_file_buffer_load(&content, path, &error);

    /* Objects lie among the indices. None is as short as an index that was cut within its magic. */
    if (ok && (rf_span_starts_with(content.bytes, RF_PERUN_INDEX_MAGIC) ||
               content.bytes.length < strlen(RF_PERUN_INDEX_MAGIC))) {
        ok = (rf_perun_index_parse(content.bytes, &entries) ||
              rf_fail(&error, "an index that is cut, or of an unknown version")) &&
             rf_index_read(self->store, commit, &registered, &error);
    }
    if (!ok) {
        count(self, false, NULL, path, &error);
    }
    for (size_t i = 0; ok && i < entries.count; i++) {
        const rf_entry *entry = &entries.items[i];

        if (!was_imported(&registered, entry)) {
            count(self, import_entry(self, commit, entry, &error), &self->counts->registered,
                  entry->name, &error);
        }
    }
    rf_entries_release(&registered);
    rf_entries_release(&entries);
    rf_file_buffer_release(&content);
}

static bool import_directory(const importer *self, const char *objects, const char *prefix,
                             rf_error *error)
{
    char *directory = rf_path_join(objects, prefix);
    rf_listing listing;
    bool ok = rf_listing_read(&listing, directory, error);

    for (size_t i = 0; i < listing.count; i++) {
        char *path = rf_path_join(directory, listing.names[i]);
        char *commit = rf_text_format("%s%s", prefix, listing.names[i]);

        if (strlen(commit) == RF_SHA1_DIGITS && rf_store_is_hexadecimal(rf_span_of(commit))) {
            import_index(self, path, commit);
        }
        free(commit);
        free(path);
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

/* It keeps the profile's time, and so its place among the tags. */
static void import_pending(const importer *self, const char *jobs, const char *name)
{
    char *path = rf_path_join(jobs, name);
    char *output = rf_store_path(self->store, "pending/%s.h5", name);
    rf_file_buffer content = {0};
    struct stat status;
    rf_error error;

    if (!rf_path_exists(output)) {
        bool ok = rf_file_buffer_load_text(&content, path, &error) &&
                  summarize(self, path, NULL, content.bytes, output, &error);

        if (ok && stat(path, &status) == 0) {
            utimensat(AT_FDCWD, output, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
        }
        count(self, ok, &self->counts->pending, name, &error);
    }
    rf_file_buffer_release(&content);
    free(output);
    free(path);
}

static bool import_all(const importer *self, const char *objects, const char *jobs, rf_error *error)
{
    rf_listing listing;
    bool ok = rf_listing_read(&listing, objects, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        ok = strlen(listing.names[i]) != 2 ||
             import_directory(self, objects, listing.names[i], error);
    }
    rf_listing_release(&listing);
    ok = ok && (!rf_path_exists(jobs) || rf_listing_read(&listing, jobs, error));
    for (size_t i = 0; ok && i < listing.count; i++) {
        if (rf_span_ends_with(rf_span_of(listing.names[i]), ".perf")) {
            import_pending(self, jobs, listing.names[i]);
        }
    }
    rf_listing_release(&listing);
    return ok;
}

bool rf_perun_import(const rf_context *context, rf_store *store, const char *perun,
                     rf_import_counts *counts, rf_error *error)
{
    importer self = {{context->comm, NULL}, context->log, store, perun, NULL, counts};
    char *objects = rf_path_join(perun, "objects");
    char *jobs = rf_path_join(perun, "jobs");
    bool ok = (rf_path_is_directory(objects) ||
               rf_fail(error, "%s: not a Perun store, as it has no folder 'objects'", perun)) &&
              rf_store_lock(store, error) &&
              (self.scratch = rf_store_make_scratch(store, error)) != NULL &&
              import_all(&self, objects, jobs, error);

    if (self.scratch) {
        rf_tempfile_remove(self.scratch);
    }
    free(self.scratch);
    free(objects);
    free(jobs);
    return ok && (counts->failed == 0 ||
                  rf_fail(error, "%s: %zu file%s could not be imported; the rest was", perun,
                          counts->failed, rf_plural(counts->failed)));
}
