#include "store/registry.h"

#include "analysis/select/selection.h"
#include "base/memory.h"
#include "formats/summary/summary_format.h"
#include "input/stored_results.h"
#include "io/path.h"
#include "io/tempfile.h"
#include "model/batches.h"
#include "pipeline/summarize.h"
#include "store/objects.h"
#include "store/tags.h"

#include <time.h>

/* A summary file that was read to its end, and so is known to be whole. */
typedef struct {
    rf_summary summary;
    char *path;
    char *scratch; /* holds it if it had to be made */
} prepared;

/* The long tables pass through in batches, so that a large summary needs little memory. */
static bool read_to_end(const rf_context *context, const rf_discovery *discovery,
                        rf_summary *summary, rf_error *error)
{
    rf_summary_parts held = RF_ALL_PARTS & ~RF_PARTS_IN_BATCHES;
    bool is_loaded;

    if (!rf_stored_results_load(context, discovery, held, summary, &is_loaded, error)) {
        return false;
    }
    if (!is_loaded) {
        return rf_analyze(context, discovery, RF_READ_ONLY, summary, error);
    }
    for (rf_summary_parts part = 1; part <= RF_PARTS_IN_BATCHES; part <<= 1) {
        rf_batches batches = {summary, part};

        while (part & RF_PARTS_IN_BATCHES && rf_batches_next(&batches)) {
        }
    }
    return rf_comm_agree(context->comm, rf_batches_check(summary, error), error);
}

static bool prepare(const rf_context *context, const rf_store *store, const char *path,
                    const rf_metadata *options, prepared *result, rf_error *error)
{
    rf_context silent = {context->comm, NULL};
    rf_summarize_request request = {
        .input = {&path, 1}, .analysis.options = options, .command = "rankfold store add"};
    rf_discovery discovery;
    bool ok = rf_discover(&silent, request.input, &discovery, error);

    if (ok && !rf_selection_is_among(options) && discovery.chosen.count == 1 &&
        discovery.chosen.items->format == &rf_format_summary) {
        result->path = rf_text_copy(discovery.chosen.items->path);
        ok = read_to_end(context, &discovery, &result->summary, error);
    } else if (ok && (ok = (result->scratch = rf_store_make_scratch(store, error)) != NULL)) {
        result->path = rf_path_join(result->scratch, "summary.h5");
        request.output.path = result->path;
        ok = rf_summarize(context, &request, &rf_format_summary, &result->summary, error);
    }
    rf_phase(context->log, "");
    rf_discovery_release(&discovery);
    return ok;
}

static void release_prepared(prepared *result)
{
    if (result->scratch) {
        rf_tempfile_remove(result->scratch);
    }
    free(result->scratch);
    free(result->path);
    rf_summary_release(&result->summary);
}

static bool check_origin(const char *path, const char *origin, rf_add_request request,
                         rf_error *error)
{
    /* An origin that was typed by hand may be abbreviated. */
    if (request.force || !origin || rf_span_starts_with(rf_span_of(request.commit), origin)) {
        return true;
    }
    return rf_fail(
        error,
        "%s: its origin is commit %.12s, not %.12s; add it with --commit %.12s, or with --force",
        path, origin, request.commit, origin);
}

static bool has_entry(const rf_entries *entries, rf_entry entry)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (strcmp(entries->items[i].object, entry.object) == 0 &&
            strcmp(entries->items[i].label, entry.label) == 0) {
            return true;
        }
    }
    return false;
}

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static bool register_file(rf_log *log, rf_store *store, const char *path, rf_add_request request,
                          rf_error *error)
{
    rf_entries entries = {0};
    rf_digest object = {0};
    bool ok = rf_store_lock(store, error) &&
              rf_index_read(store, request.commit, &entries, error) &&
              rf_object_store(store, path, &object, error);
    rf_entry entry = {request.name, rf_strings_keep_text(&entries.strings, request.label),
                      object.text, request.time ? request.time : now()};

    if (ok && has_entry(&entries, entry)) {
        rf_note(log, "%s is registered for %.12s already", entry.name, request.commit);
    } else if (ok) {
        rf_entries_add(&entries, entry);
        ok = rf_index_write(store, request.commit, &entries, error);
        rf_note(ok ? log : NULL, "added %s to %.12s as '%s'", entry.name, request.commit,
                entry.label);
    }
    rf_entries_release(&entries);
    return ok;
}

static bool is_pending(const rf_store *store, const char *path)
{
    char *pending = rf_store_path(store, "pending");
    char *directory = rf_path_directory(path);
    bool is_there = rf_path_is_within(directory, pending) && !rf_path_is_directory(path);

    free(directory);
    free(pending);
    return is_there;
}

bool rf_registry_add(const rf_context *context, rf_store *store, const char *path,
                     rf_add_request request, rf_error *error)
{
    prepared result = {0};
    bool ok = prepare(context, store, path, request.options, &result, error) &&
              check_origin(path, result.summary.profile.origin, request, error);

    if (ok) {
        const char *run_name = result.summary.profile.run_name;

        request.label = request.label ? request.label : run_name;
        request.name = request.name     ? request.name
                       : result.scratch ? run_name
                                        : rf_path_base(result.path);
        ok = register_file(context->log, store, result.path, request, error);
    }
    /* Another task may have added and removed the same file. */
    if (ok && !request.keep && !result.scratch && is_pending(store, path) && rf_path_exists(path)) {
        ok = rf_path_remove(path, error);
    }
    release_prepared(&result);
    return ok;
}

static bool mark(const char *word, const rf_entries *entries, bool *marks, rf_error *error)
{
    bool is_found = false;
    rf_tag tag;

    if (!rf_tags_parse(word, &tag)) {
        for (size_t i = 0; i < entries->count; i++) {
            if (strcmp(entries->items[i].name, word) == 0 ||
                strcmp(entries->items[i].label, word) == 0) {
                marks[i] = true;
                is_found = true;
            }
        }
        return is_found || rf_tags_fail_unknown_name(word, "result", entries, error);
    }
    if (tag.is_pending || tag.revision) {
        return rf_fail_usage(
            error,
            "%s: rm takes tags such as 0@i, with --commit for another commit; a pending "
            "result is a plain file in " RF_STORE_FOLDER "/pending",
            word);
    }
    if (!rf_tag_check(word, tag, entries, error)) {
        return false;
    }
    memset(marks + tag.first, true, tag.last - tag.first + 1);
    return true;
}

bool rf_registry_remove(rf_log *log, rf_store *store, const char *commit, const char *const *words,
                        size_t word_count, rf_error *error)
{
    rf_entries entries = {0};
    rf_entries kept = {0};
    bool ok = rf_store_lock(store, error) && rf_index_read(store, commit, &entries, error);
    bool *marks = rf_allocate_zeroed(entries.count, sizeof *marks);

    for (size_t i = 0; ok && i < word_count; i++) {
        ok = mark(words[i], &entries, marks, error);
    }
    for (size_t i = 0; i < entries.count; i++) {
        if (!marks[i]) {
            rf_entries_add(&kept, entries.items[i]);
        }
    }
    ok = ok && rf_index_write(store, commit, &kept, error);
    for (size_t i = 0; ok && i < entries.count; i++) {
        rf_note(marks[i] ? log : NULL, "unregistered %s; its object stays until 'store gc'",
                entries.items[i].name);
    }
    free(marks);
    rf_entries_release(&entries);
    rf_entries_release(&kept);
    return ok;
}
