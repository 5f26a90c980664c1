#include "input/preference.h"

#include "io/file_buffer.h"
#include "io/path.h"

#include <stdlib.h>

static bool counts(const rf_source *source, const rf_format *only)
{
    return source->format && (!only || source->format == only) && !source->claim.is_companion;
}

/* RF_UNCLAIMED comes before the first kind, and after the last. */
static rf_preference next_kind(rf_sources files, const rf_format *only, rf_preference after)
{
    rf_preference next = RF_UNCLAIMED;

    for (size_t i = 0; i < files.count; i++) {
        rf_preference kind = files.items[i].claim.preference;

        if (counts(&files.items[i], only) && kind > after &&
            (next == RF_UNCLAIMED || kind < next)) {
            next = kind;
        }
    }
    return next;
}

static bool is_readable(rf_sources files, const rf_source *source, rf_error *cause)
{
    const rf_format *format = source->format;
    rf_file_buffer start = {0};
    bool ok = rf_file_buffer_load_text_start(&start, source->path, RF_SNIFF_BYTES, cause) &&
              (start.bytes.length > 0 || rf_fail(cause, "is empty"));

    if (ok && format->probe) {
        ok = format->probe(files, source, cause);
    } else if (ok && format->claim_content && !format->recognises) {
        ok = format->claim_content(source->path, start.bytes).preference != RF_UNCLAIMED ||
             rf_fail(cause, "does not start as a %s file does", format->name);
    }
    rf_file_buffer_release(&start);
    return ok;
}

/* The first file of that kind that can be read, or NULL. Those before it go into `failed`. */
static const rf_source *find_readable(rf_sources files, const rf_format *only, rf_preference kind,
                                      rf_inputs *failed)
{
    for (const rf_source *source = files.items; source < files.items + files.count; source++) {
        rf_error cause;

        if (!counts(source, only) || source->claim.preference != kind) {
            continue;
        }
        if (is_readable(files, source, &cause)) {
            return source;
        }
        rf_inputs_add(failed, (rf_input){source->path, source->format->name,
                                         (int64_t)rf_path_bytes(source->path), RF_INPUT_UNREADABLE,
                                         cause.message});
    }
    return NULL;
}

static void list_passed_over(rf_input input, const rf_source *instead, rf_inputs *unreadable)
{
    char *message = rf_text_format("%s; chose the next kind instead: %s, as in %s", input.message,
                                   instead->format->name, rf_path_base(instead->path));

    input.message = message;
    rf_inputs_add(unreadable, input);
    free(message);
}

rf_preference rf_preference_choose(rf_sources files, const rf_format *only, rf_inputs *unreadable)
{
    rf_preference best = next_kind(files, only, RF_UNCLAIMED);
    const rf_source *readable = NULL;
    rf_inputs failed = {0};
    size_t passed_over = 0;

    if (next_kind(files, only, best) == RF_UNCLAIMED) {
        return best;
    }
    for (rf_preference kind = best; !readable && kind != RF_UNCLAIMED;
         kind = next_kind(files, only, kind)) {
        passed_over = failed.count;
        readable = find_readable(files, only, kind, &failed);
    }
    for (size_t i = 0; readable && i < passed_over; i++) {
        list_passed_over(failed.items[i], readable, unreadable);
    }
    rf_inputs_release(&failed);
    return readable ? readable->claim.preference : best;
}
