#include "analysis/select/selection.h"

#include "analysis/derive/derive.h"
#include "base/memory.h"
#include "base/units.h"
#include "base/words.h"

#include <math.h>

enum { RANGES_RECORDED = 32 };

/* In the order in which they apply. Of the first two, only the last value counts. */
static const char *const option_names[] = {"time", "threads", "rename",  "under",
                                           "fold", "include", "exclude", NULL};
enum { SINGLE_OPTION_COUNT = 2 };

bool rf_selection_has_option(const char *name)
{
    return rf_text_is_among(name, option_names) || strcmp(name, RF_DERIVE_OPTION) == 0;
}

bool rf_selection_is_among(const rf_metadata *options)
{
    for (size_t i = 0; options && i < options->count; i++) {
        if (rf_selection_has_option(options->items[i].key)) {
            return true;
        }
    }
    return false;
}

static bool parse_window(const char *text, rf_selection *selection, rf_error *error)
{
    const char *colon = strchr(text, ':');
    rf_window *window = &selection->window;

    selection->has_window = true;
    *window = (rf_window){-INFINITY, INFINITY};
    if (!colon ||
        (colon > text && !rf_units_parse_seconds(rf_span_between(text, colon), &window->start)) ||
        (colon[1] && !rf_units_parse_seconds(rf_span_of(colon + 1), &window->end))) {
        return rf_fail_usage(
            error, "--time cannot be '%s'; give two times with units, as in 0.5s:1s", text);
    }
    return window->start < window->end ||
           rf_fail_usage(error, "--time cannot be '%s'; its end must be after its start", text);
}

static bool parse_threads(const char *text, rf_selection *selection, rf_error *error)
{
    rf_buffer numbers = {0};
    bool ok = true;

    selection->has_threads = true;
    for (rf_span rest = rf_span_of(text), item; rf_span_next_field(&rest, ",", &item);) {
        item = rf_span_trim(item);
        if (rf_span_is(item, "gpu")) {
            selection->kinds[RF_LOCATION_GPU] = true;
        } else if (rf_span_is(item, "main") || rf_span_is(item, "cpu")) {
            selection->kinds[RF_LOCATION_MAIN] = true;
            selection->kinds[RF_LOCATION_THREAD] |= rf_span_is(item, "cpu");
        } else {
            ok &= item.length > 0;
            rf_buffer_print(&numbers, "%s%.*s", numbers.length > 0 ? "," : "", (int)item.length,
                            item.start);
        }
    }
    ok = ok && (numbers.length == 0 ||
                rf_ranges_parse(&selection->threads, rf_buffer_text(&numbers), error));
    rf_buffer_release(&numbers);
    return ok || rf_fail_usage(error,
                               "--threads cannot be '%s'; give main, cpu, gpu or numbers such as "
                               "0-3, with commas between them",
                               text);
}

static bool collect_patterns(const rf_metadata *options, const char *name, rf_patterns *patterns,
                             rf_error *error)
{
    patterns->items = rf_allocate(options->count, sizeof *patterns->items);
    for (size_t i = 0; i < options->count; i++) {
        const char *value = options->items[i].value;

        if (strcmp(options->items[i].key, name) != 0) {
            continue;
        }
        if (rf_span_trim(rf_span_of(value)).length == 0) {
            return rf_fail_usage(
                error, "--%s cannot be empty; give a region, or a pattern such as 'MPI_*'", name);
        }
        patterns->items[patterns->count++] = value;
    }
    return true;
}

bool rf_selection_parse(const rf_metadata *options, rf_selection *selection, rf_error *error)
{
    *selection = (rf_selection){0};
    if (!rf_selection_is_among(options)) {
        return true;
    }
    const char *window = rf_metadata_last(options, "time");
    const char *threads = rf_metadata_last(options, "threads");

    for (size_t i = 0; i < options->count; i++) {
        if (strcmp(options->items[i].key, "rename") == 0 &&
            !rf_renaming_add(&selection->renaming, options->items[i].value, error)) {
            return false;
        }
    }
    return rf_derive_check(options, error) && (!window || parse_window(window, selection, error)) &&
           (!threads || parse_threads(threads, selection, error)) &&
           collect_patterns(options, "under", &selection->under, error) &&
           collect_patterns(options, "fold", &selection->fold, error) &&
           collect_patterns(options, "include", &selection->include, error) &&
           collect_patterns(options, "exclude", &selection->exclude, error);
}

void rf_selection_release(rf_selection *selection)
{
    rf_ranges_release(&selection->threads);
    rf_renaming_release(&selection->renaming);
    free(selection->under.items);
    free(selection->fold.items);
    free(selection->include.items);
    free(selection->exclude.items);
    *selection = (rf_selection){0};
}

void rf_selection_print(const rf_metadata *options, const rf_ranges *ranks, rf_buffer *out)
{
    size_t start = out->length;

    if (ranks) {
        rf_buffer_append_text(out, "--ranks ");
        rf_ranges_print(ranks, RANGES_RECORDED, out);
    }
    for (size_t place = 0; options && option_names[place]; place++) {
        const char *name = option_names[place];
        const char *last = rf_metadata_last(options, name);

        for (size_t i = 0; last && i < options->count; i++) {
            rf_setting option = options->items[i];

            if (strcmp(option.key, name) == 0 &&
                (place >= SINGLE_OPTION_COUNT || option.value == last)) {
                rf_buffer_print(out, "%s--%s ", out->length > start ? " " : "", name);
                rf_words_quote_for_shell(option.value, out);
            }
        }
    }
}

bool rf_selection_keeps_thread(const rf_selection *selection, rf_location_kind kind, int32_t thread)
{
    return !selection->has_threads || selection->kinds[kind] ||
           (kind != RF_LOCATION_METRICS && rf_ranges_contain(&selection->threads, thread));
}
