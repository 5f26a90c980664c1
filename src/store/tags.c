#include "store/tags.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/number.h"
#include "io/path.h"
#include "io/tempfile.h"
#include "store/objects.h"

enum { MAX_SUGGESTIONS = 3 };

static bool parse_one(rf_span text, size_t *number, bool *is_pending)
{
    int32_t index;

    *is_pending = rf_span_ends_with(text, "@p");
    if (!(*is_pending || rf_span_ends_with(text, "@i")) ||
        !rf_number_parse_index((rf_span){text.start, text.length - 2}, &index)) {
        return false;
    }
    *number = (size_t)index;
    return true;
}

bool rf_tags_parse(const char *word, rf_tag *tag)
{
    const char *colon = strchr(word, ':');
    rf_span rest = colon ? rf_span_between(word, colon) : rf_span_of(word);
    rf_span first;
    bool ends_pending;

    tag->revision = colon ? colon + 1 : NULL;
    rf_span_next_field(&rest, "-", &first);
    return parse_one(first, &tag->first, &tag->is_pending) &&
           parse_one(rest.start ? rest : first, &tag->last, &ends_pending) &&
           ends_pending == tag->is_pending && !rf_path_exists(word);
}

bool rf_tag_check(const char *word, rf_tag tag, const rf_entries *entries, rf_error *error)
{
    const char *kind = tag.is_pending ? "pending" : "registered for that commit";
    char letter = tag.is_pending ? 'p' : 'i';

    if (tag.first > tag.last) {
        return rf_fail_usage(error, "%s: a range of tags must rise", word);
    }
    if (entries->count == 0) {
        return rf_fail(error, "%s: nothing is %s; see 'rankfold store status'", word, kind);
    }
    return tag.last < entries->count ||
           rf_fail(error, "%s: only 0@%c to %zu@%c are %s; see 'rankfold store status'", word,
                   letter, entries->count - 1, letter, kind);
}

bool rf_tags_fail_unknown_name(const char *word, const char *kind, const rf_entries *entries,
                               rf_error *error)
{
    const char **names = rf_allocate(2 * entries->count, sizeof *names);
    size_t count = 0;
    rf_buffer suggestions = {0};

    for (size_t i = 0; i < entries->count; i++) {
        names[count++] = entries->items[i].name;
        names[count++] =
            *entries->items[i].label ? entries->items[i].label : entries->items[i].name;
    }
    for (size_t round = 0; round < MAX_SUGGESTIONS; round++) {
        const char *nearest = rf_text_nearest(rf_path_base(word), names, count);

        if (!nearest) {
            break;
        }
        rf_buffer_print(&suggestions, "%s'%s'", round > 0 ? " or " : "did you mean ", nearest);
        for (size_t i = count; i-- > 0;) {
            names[i] = names[i] == nearest ? names[--count] : names[i];
        }
    }
    rf_buffer_append_text(&suggestions,
                          suggestions.length > 0 ? "?" : "see 'rankfold store status'");
    rf_error_set(error, RF_FAILED, "%s: no such %s; %s", word, kind, rf_buffer_text(&suggestions));
    rf_buffer_release(&suggestions);
    free(names);
    return false;
}

void rf_checkout_release(rf_checkout *checkout)
{
    if (checkout->scratch) {
        rf_tempfile_remove(checkout->scratch);
    }
    rf_words_release(&checkout->paths);
    free(checkout->scratch);
    rf_store_close(&checkout->store);
    *checkout = (rf_checkout){0};
}

static bool ensure_open(rf_checkout *checkout, rf_error *error)
{
    return checkout->store.folder || rf_store_open(&checkout->store, error);
}

bool rf_checkout_entry(rf_checkout *checkout, const rf_entry *entry, rf_error *error)
{
    if (!ensure_open(checkout, error)) {
        return false;
    }
    if (!*entry->object) {
        rf_words_take(&checkout->paths, rf_store_path(&checkout->store, "pending/%s", entry->name));
        return true;
    }
    /* In the store, and not in TMPDIR, so that processes on other nodes see it. */
    if (!checkout->scratch &&
        !(checkout->scratch = rf_store_make_scratch(&checkout->store, error))) {
        return false;
    }
    const char *name = rf_path_base(entry->name);
    char *folder = rf_text_format("%s/%.12s", checkout->scratch, entry->object);
    char *path = rf_text_format("%s/%.250s%s", folder, name,
                                rf_span_ends_with(rf_span_of(name), ".h5") ? "" : ".h5");
    bool ok =
        rf_path_exists(path) || (rf_store_make_directory(folder, error) &&
                                 rf_object_extract(&checkout->store, entry->object, path, error));

    rf_words_take(&checkout->paths, path);
    free(folder);
    return ok;
}

const char *rf_checkout_short_name(const char *path)
{
    const char *scratch = strstr(path, "/" RF_STORE_FOLDER "/tmp/");
    const char *slash = scratch ? strchr(scratch + strlen("/" RF_STORE_FOLDER "/tmp/"), '/') : NULL;

    return slash ? slash + 1 : path;
}

static bool read_tagged_list(const rf_store *store, rf_tag tag, rf_entries *entries,
                             rf_error *error)
{
    if (tag.is_pending) {
        return rf_pending_read(store, entries, error);
    }
    char *commit = rf_store_commit(store, tag.revision, error);
    bool ok = commit && rf_index_read(store, commit, entries, error);

    free(commit);
    return ok;
}

bool rf_checkout_word(rf_checkout *checkout, const char *word, rf_error *error)
{
    rf_entries entries = {0};
    rf_tag tag;

    if (!rf_tags_parse(word, &tag)) {
        rf_words_take(&checkout->paths, rf_text_copy(word));
        return true;
    }
    bool ok = ensure_open(checkout, error) &&
              read_tagged_list(&checkout->store, tag, &entries, error) &&
              rf_tag_check(word, tag, &entries, error);

    for (size_t i = tag.first; ok && i <= tag.last; i++) {
        ok = rf_checkout_entry(checkout, &entries.items[i], error);
    }
    rf_entries_release(&entries);
    return ok;
}
