#include "formats/tau/xml/threads.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/common/sources.h"
#include "formats/tau/xml/threads_state.h"

#include <math.h>

enum { EVENT_COUNT, EVENT_MAX, EVENT_MIN, EVENT_MEAN, EVENT_SQUARES, EVENT_NUMBERS };

rf_xml_threads *rf_tau_xml_threads_create(rf_profile *profile, const rf_source *source, size_t part,
                                          size_t parts)
{
    rf_xml_threads *threads = rf_allocate(1, sizeof *threads);

    *threads = (rf_xml_threads){profile, source, part, parts, rf_tau_rows_create(profile)};
    return threads;
}

static bool is_own(const rf_xml_threads *threads, size_t thread)
{
    return thread % threads->parts == threads->part;
}

uint32_t rf_tau_xml_threads_declare(rf_xml_threads *threads, const char *id, rf_claim location)
{
    size_t known = threads->ids.count;
    uint32_t thread = rf_strings_add(&threads->ids, rf_span_of(id));

    if (thread == known) {
        RF_RESERVE(threads->items, threads->capacity, known + 1);
        threads->items[thread] = (rf_xml_thread){.claim = location};
    } else {
        threads->items[thread].was_declared_again = true;
    }
    return thread;
}

void rf_tau_xml_threads_expect(rf_xml_threads *threads, int32_t count)
{
    threads->expected_count = RF_MAX(threads->expected_count, count);
}

uint32_t rf_tau_xml_threads_find(const rf_xml_threads *threads, const char *id)
{
    return rf_strings_find(&threads->ids, rf_span_of(id));
}

/* A merged file keeps what all threads have in common in a second declaration of the first. */
void rf_tau_xml_threads_describe(rf_xml_threads *threads, uint32_t thread, rf_span key,
                                 rf_span value)
{
    rf_strings *strings = &threads->profile->strings;
    bool is_common = threads->is_merged && threads->items[thread].was_declared_again;

    if (is_common || is_own(threads, thread)) {
        rf_metadata_add(is_common ? &threads->common : &threads->items[thread].gathered.metadata,
                        rf_strings_keep(strings, key), rf_strings_keep(strings, value));
    }
}

void rf_tau_xml_threads_define(rf_xml_threads *threads, uint32_t scope, rf_xml_kind kind,
                               int32_t id, rf_span name, rf_span groups)
{
    threads->is_merged |= scope == RF_XML_SHARED_SCOPE;
    /* The other processes would not learn of it. */
    threads->has_fault |= scope == RF_XML_SHARED_SCOPE && threads->is_in_share;
    if (scope == RF_XML_SHARED_SCOPE || is_own(threads, scope)) {
        rf_map_put(&threads->definitions[kind], rf_map_pair(scope, (uint32_t)id),
                   kind == RF_XML_TIMER ? rf_tau_rows_define(threads->rows, name, groups)
                                        : rf_strings_add_name(&threads->profile->strings, name));
    }
}

/* The definition whose id is `word`, or RF_NONE. */
static uint32_t look_up(const rf_xml_threads *threads, uint32_t thread, rf_xml_kind kind,
                        rf_span word)
{
    const rf_map *definitions = &threads->definitions[kind];
    int32_t id;

    if (!rf_number_parse_index(word, &id)) {
        return RF_NONE;
    }
    uint32_t own = rf_map_get(definitions, rf_map_pair(thread, (uint32_t)id));

    return own != RF_NONE ? own
                          : rf_map_get(definitions, rf_map_pair(RF_XML_SHARED_SCOPE, (uint32_t)id));
}

static bool define_columns(rf_xml_threads *threads, uint32_t thread, rf_span ids)
{
    rf_tau_columns *columns = &threads->items[thread].columns;
    const char **names = rf_allocate(ids.length, sizeof *names);
    size_t count = 0;
    bool ok = true;

    for (rf_span word; ok && rf_span_next_word(&ids, &word);) {
        uint32_t name = look_up(threads, thread, RF_XML_METRIC, word);

        ok = name != RF_NONE;
        names[count++] = ok ? threads->profile->strings.items[name].start : "";
    }
    ok = ok && rf_tau_columns_define(columns, threads->profile, names, count);
    if (!ok) {
        rf_tau_columns_release(columns);
    }
    free(names);
    return ok;
}

/* TAU prints NAN and INF. */
static bool parse_numbers(rf_span words, double *numbers, size_t count)
{
    rf_span word;

    for (size_t i = 0; i < count; i++) {
        if (!rf_span_next_word(&words, &word)) {
            return false;
        }
        if (!rf_local_number_parse(word, &numbers[i])) {
            rf_span_skip(&word, "-");
            if (word.length == 0 || !strchr("NnIi", word.start[0])) {
                return false;
            }
            numbers[i] = NAN;
        }
    }
    return !rf_span_next_word(&words, &word);
}

/* These two read all the lines that they can, and are false if there were others. */
static bool parse_intervals(rf_xml_threads *threads, uint32_t number, rf_span text)
{
    rf_xml_thread *thread = &threads->items[number];
    size_t width = RF_TAU_ROW_WIDTH(thread->columns.count);
    double *numbers = rf_allocate_zeroed(width, sizeof *numbers);
    bool ok = true;

    for (rf_span line, word; rf_span_next_line(&text, &line);) {
        if (!rf_span_next_word(&line, &word)) {
            continue;
        }
        uint32_t row = look_up(threads, number, RF_XML_TIMER, word);

        if (row != RF_NONE && parse_numbers(line, numbers, width)) {
            rf_tau_columns_store(&thread->columns, numbers, rf_values_add(&thread->rows, row));
        } else {
            ok = false;
        }
    }
    free(numbers);
    return ok;
}

static bool parse_atomics(rf_xml_threads *threads, uint32_t number, rf_span text)
{
    double numbers[EVENT_NUMBERS];
    bool ok = true;

    for (rf_span line, word; rf_span_next_line(&text, &line);) {
        if (!rf_span_next_word(&line, &word)) {
            continue;
        }
        uint32_t name = look_up(threads, number, RF_XML_USER_EVENT, word);

        if (name == RF_NONE || !parse_numbers(line, numbers, EVENT_NUMBERS)) {
            ok = false;
        } else if (numbers[EVENT_COUNT] > 0) {
            rf_location_add_counter(&threads->items[number].gathered,
                                    rf_tau_counter(threads->profile->strings.items[name].start,
                                                   numbers[EVENT_COUNT], numbers[EVENT_MIN],
                                                   numbers[EVENT_MAX], numbers[EVENT_MEAN],
                                                   numbers[EVENT_SQUARES]));
        }
    }
    return ok;
}

/* The last line of a cut text may have lost some digits. */
static rf_span whole_lines(rf_span text)
{
    const char *last = rf_span_find_last(text, "\n");

    return rf_span_between(text.start, last ? last : text.start);
}

static bool parse_snapshot(rf_xml_threads *threads, uint32_t number, rf_xml_snapshot snapshot)
{
    rf_xml_thread *thread = &threads->items[number];
    bool has_columns = define_columns(threads, number, snapshot.metrics);

    if (!snapshot.is_whole) {
        snapshot.intervals = whole_lines(snapshot.intervals);
        snapshot.atomics = whole_lines(snapshot.atomics);
    }
    rf_values_release(&thread->rows);
    thread->rows.metric_count = thread->columns.count;
    thread->gathered.counter_count = 0;
    bool has_intervals = thread->columns.count > 0
                             ? parse_intervals(threads, number, snapshot.intervals)
                             : has_columns && rf_span_trim(snapshot.intervals).length == 0;

    return parse_atomics(threads, number, snapshot.atomics) && has_intervals;
}

void rf_tau_xml_threads_measure(rf_xml_threads *threads, uint32_t number, rf_xml_snapshot snapshot)
{
    rf_xml_thread *thread = &threads->items[number];

    thread->is_whole = snapshot.is_whole;
    if (!is_own(threads, number) || (!snapshot.is_whole && thread->label)) {
        return;
    }
    thread->label = rf_strings_keep(&threads->profile->strings, snapshot.label);
    thread->line = snapshot.line;
    if (!parse_snapshot(threads, number, snapshot)) {
        thread->is_whole = false;
        rf_tau_xml_threads_report(threads, snapshot.line,
                                  "this profile has rows with malformed numbers or undefined ids; "
                                  "kept the others");
    }
}

void rf_tau_xml_threads_report(rf_xml_threads *threads, size_t line, const char *fault)
{
    threads->has_fault = true;
    if (threads->is_divided) {
        return;
    }
    char *message = rf_text_format("line %zu: %s", line, fault);

    rf_source_report(threads->source, RF_INPUT_CUT, message, &threads->profile->inputs);
    free(message);
}

/* Whether the thread's values reach the end of the run. If not, the file is listed as damaged. */
static bool check_ending(rf_xml_threads *threads, const rf_xml_thread *thread)
{
    char *message = NULL;

    if (!thread->label) {
        message = rf_text_format("lost the values of rank %d, thread %d", thread->claim.rank,
                                 thread->claim.thread);
    } else if (thread->is_whole && threads->source->claim.rank >= 0 &&
               strcmp(thread->label, "final") != 0) {
        message = rf_text_format("line %zu: the last snapshot is '%s', not 'final'; the run may "
                                 "have been killed",
                                 thread->line, thread->label);
    }
    bool is_whole = thread->is_whole && !message;

    if (message) {
        rf_source_report(threads->source, RF_INPUT_CUT, message, &threads->profile->inputs);
    }
    free(message);
    return is_whole;
}

static void add_location(rf_xml_threads *threads, const rf_xml_thread *thread)
{
    const rf_values *rows = &thread->rows;
    rf_location *location =
        rf_profile_add_location(threads->profile, thread->claim.rank, thread->claim.thread,
                                threads->source->path, thread->columns.ids, thread->columns.count);

    location->facts.complete = check_ending(threads, thread);
    rf_metadata_inherit(&location->metadata, &thread->gathered.metadata);
    rf_metadata_inherit(&location->metadata, &threads->common);
    for (size_t i = 0; i < thread->gathered.counter_count; i++) {
        rf_location_add_counter(location, thread->gathered.counters[i]);
    }
    rf_tau_rows_begin(threads->rows, thread->columns.count);
    for (size_t entry = 0; entry < rows->count; entry++) {
        double *cells = rf_tau_rows_cells(threads->rows, rows->index[entry]);

        for (size_t cell = 0; cell < rf_values_width(rows); cell++) {
            cells[cell] += rf_values_cells(rows, entry)[cell];
        }
    }
    rf_tau_rows_finish(threads->rows, location);
}

/* A snapshot file stands for its thread even if nothing in it can be read. */
static void report_no_threads(rf_xml_threads *threads)
{
    const rf_source *source = threads->source;
    bool is_empty = source->bytes == 0;

    rf_source_report(source, is_empty ? RF_INPUT_EMPTY : RF_INPUT_UNREADABLE,
                     is_empty ? "the run may have been killed"
                              : "has no <thread> in a <profile_xml>, as a TAU profile would",
                     &threads->profile->inputs);
    if (source->claim.rank >= 0) {
        rf_profile_add_location(threads->profile, source->claim.rank, source->claim.thread,
                                source->path, NULL, 0)
            ->facts.complete = false;
    }
}

/*
 * A merged file that is cut between blocks is still well formed. TAU writes rank 0 last, and then
 * declares it again with the metadata of all. rankfold does so in its first thread's block.
 */
bool rf_tau_xml_threads_show_last_block(const rf_xml_threads *threads, bool has_first_thread)
{
    bool has_end = has_first_thread && threads->ids.count > 0 && threads->items[0].claim.rank == 0;

    for (size_t i = 0; i < threads->ids.count; i++) {
        has_end |= threads->items[i].was_declared_again;
    }
    return has_end;
}

static void check_has_last_block(rf_xml_threads *threads)
{
    size_t count = threads->ids.count;
    rf_error cut;

    if (count < (size_t)threads->expected_count) {
        rf_error_set(&cut, RF_FAILED, "ends after %zu of its %d threads", count,
                     threads->expected_count);
    } else if (!rf_tau_xml_threads_show_last_block(threads, true)) {
        rf_error_set(
            &cut, RF_FAILED,
            "ends early, after rank %d; any later threads and the common metadata are lost",
            threads->items[count - 1].claim.rank);
    } else {
        return;
    }
    rf_source_report(threads->source, RF_INPUT_CUT, cut.message, &threads->profile->inputs);
}

/* Each thread is freed once it is added, so that its values are never held twice for long. */
void rf_tau_xml_threads_destroy(rf_xml_threads *threads, bool adds_locations)
{
    for (size_t i = 0; i < threads->ids.count; i++) {
        rf_xml_thread *thread = &threads->items[i];

        if (adds_locations && is_own(threads, i)) {
            add_location(threads, thread);
        }
        rf_tau_columns_release(&thread->columns);
        rf_values_release(&thread->rows);
        rf_location_release(&thread->gathered);
    }
    for (size_t kind = 0; kind < RF_XML_KINDS; kind++) {
        rf_map_release(&threads->definitions[kind]);
    }
    rf_tau_rows_destroy(threads->rows);
    rf_strings_release(&threads->ids);
    rf_metadata_release(&threads->common);
    free(threads->items);
    free(threads);
}

void rf_tau_xml_threads_finish(rf_xml_threads *threads)
{
    rf_source_report(threads->source, RF_INPUT_OK, NULL, &threads->profile->inputs);
    if (threads->ids.count == 0) {
        report_no_threads(threads);
    } else if (threads->is_merged && !threads->has_fault) {
        check_has_last_block(threads);
    }
    rf_tau_xml_threads_destroy(threads, true);
}
