/* The head of the report: the run's facts, and what its numbers must not be read without. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/units.h"
#include "model/averaged_ranks.h"
#include "model/selection_record.h"
#include "report/privacy.h"
#include "report/text/caveats.h"
#include "report/text/derived_text.h"

#include <math.h>

enum { MAX_DAMAGED = 200, MAX_SETTINGS = 200, LONGEST_TEXT = 300 };

static void add_count(rf_page *page, size_t count, const char *noun)
{
    char *label = rf_text_format("%s%s", noun, rf_plural(count));

    rf_page_add_fact(page, rf_units_label_count((double)count).text, label);
    free(label);
}

static size_t count_hosts(const rf_location_table *location_table)
{
    return location_table->hosts.count -
           (rf_strings_find(&location_table->hosts, rf_span_of("")) != RF_NONE);
}

static void add_facts(const rf_summary *summary, rf_page *page)
{
    const rf_location_table *location_table = &summary->location_table;

    if (!isnan(location_table->elapsed)) {
        rf_page_add_fact(page, rf_units_label_seconds(location_table->elapsed).text, "elapsed");
    }
    add_count(page, rf_averaged_ranks_run_size(summary), "rank");
    if (rf_location_table_thread_count(location_table) > location_table->rank_count) {
        add_count(page, rf_location_table_thread_count(location_table), "thread");
    }
    if (rf_location_table_count(location_table, RF_LOCATION_GPU) > 0) {
        add_count(page, rf_location_table_count(location_table, RF_LOCATION_GPU), "GPU stream");
    }
    if (count_hosts(location_table) > 0) {
        add_count(page, count_hosts(location_table), "host");
    }
    add_count(page, summary->profile.regions.count, "region");
    if (summary->profile.tree_kind != RF_TREE_FLAT) {
        add_count(page, summary->profile.tree.count, "call path");
    }
}

static void add_run(const rf_summary *summary, rf_page *page)
{
    static const rf_column columns[] = {
        {"ranks", RF_COLUMN_INTEGER},
        {"locations", RF_COLUMN_INTEGER},
        {"tree_kind", RF_COLUMN_TEXT},
        {"threads", RF_COLUMN_INTEGER},
        {"compares_threads", RF_COLUMN_INTEGER},
        {"has_both_devices", RF_COLUMN_INTEGER},
        {"is_averaged", RF_COLUMN_INTEGER},
        {"is_part", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("run", columns, RF_COUNT_OF(columns));

    rf_table_put_size(&table, summary->location_table.rank_count);
    rf_table_put_size(&table, rf_location_table_measured_count(&summary->location_table));
    rf_table_put_text(&table, rf_tree_kind_name(summary->profile.tree_kind));
    rf_table_put_size(&table, rf_location_table_thread_count(&summary->location_table));
    rf_table_put_integer(&table, rf_location_table_compares_threads(&summary->location_table));
    rf_table_put_integer(&table, rf_location_table_has_both_devices(&summary->location_table));
    rf_table_put_integer(&table, rf_averaged_ranks_of(&summary->profile) > 0);
    rf_table_put_integer(&table, rf_selection_record_lacks(&summary->profile, RF_LACKS_REST));
    rf_page_take_table(page, &table);
}

/* In the words of the terminal's headline, so that the two never disagree. */
static void add_caveats(const rf_summary *summary, rf_page *page)
{
    char *text = rf_caveats_text(summary);
    rf_buffer lines = {0};
    rf_span line;

    rf_buffer_append_text(&lines, text);
    rf_derived_text_print_usual(summary, &lines);
    for (rf_span rest = rf_span_of(rf_buffer_text(&lines)); rf_span_next_line(&rest, &line);) {
        rf_page_note(page, "caveats", "%.*s", (int)line.length, line.start);
    }
    rf_buffer_release(&lines);
    free(text);
}

static void add_damage(const rf_inputs *inputs, rf_page *page)
{
    static const rf_column columns[] = {
        {"file", RF_COLUMN_TEXT},
        {"state", RF_COLUMN_TEXT},
        {"message", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("damage", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < inputs->count && rf_table_row_count(&table) < MAX_DAMAGED; i++) {
        if (inputs->items[i].state != RF_INPUT_OK) {
            rf_page_put_text(&table, inputs->items[i].path, LONGEST_TEXT);
            rf_table_put_text(&table, rf_input_state_name(inputs->items[i].state));
            rf_page_put_text(&table, inputs->items[i].message, LONGEST_TEXT);
        }
    }
    if (rf_inputs_count_damaged(inputs) > MAX_DAMAGED) {
        rf_page_note(page, "overview", "The first %d damaged files are listed.", MAX_DAMAGED);
    }
    rf_page_take_table(page, &table);
}

static void add_settings(const rf_metadata *metadata, rf_page *page)
{
    static const rf_column columns[] = {{"key", RF_COLUMN_TEXT}, {"value", RF_COLUMN_TEXT}};
    rf_table table = rf_table_create("metadata", columns, RF_COUNT_OF(columns));
    size_t allowed = 0;

    for (size_t i = 0; i < metadata->count; i++) {
        if ((page->includes_private || rf_privacy_allows(metadata->items[i])) &&
            ++allowed <= MAX_SETTINGS) {
            rf_page_put_text(&table, metadata->items[i].key, LONGEST_TEXT);
            rf_page_put_text(&table, metadata->items[i].value, LONGEST_TEXT);
        }
    }
    if (allowed > MAX_SETTINGS) {
        rf_page_note(page, "overview", "The first %d of %zu recorded settings are listed.",
                     MAX_SETTINGS, allowed);
    }
    if (allowed < metadata->count) {
        rf_page_note(page, "overview",
                     "Left out: %zu recorded setting%s that may be private; see --include-private.",
                     metadata->count - allowed, rf_plural(metadata->count - allowed));
    }
    rf_page_take_table(page, &table);
}

void rf_sections_overview(rf_report *report)
{
    const rf_summary *summary = report->summary;

    add_facts(summary, &report->page);
    add_run(summary, &report->page);
    add_caveats(summary, &report->page);
    add_damage(&summary->profile.inputs, &report->page);
    add_settings(&summary->profile.metadata, &report->page);
}
