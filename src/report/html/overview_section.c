/* The head of the report: the run's facts, and what its numbers must not be read without. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/caveats.h"

#include <math.h>

enum { MOST_DAMAGED = 200, MOST_SETTINGS = 200, LONGEST_TEXT = 300 };

static void add_count(rf_page *page, size_t count, const char *noun)
{
    char *label = rf_text_format("%s%s", noun, rf_plural(count));

    rf_page_add_fact(page, rf_label_count((double)count).text, label);
    free(label);
}

static size_t count_hosts(const rf_census *census)
{
    return census->hosts.count - (rf_strings_find(&census->hosts, rf_span_of("")) != RF_NONE);
}

static void add_facts(const rf_summary *summary, rf_page *page)
{
    const rf_census *census = &summary->census;

    if (!isnan(census->elapsed)) {
        rf_page_add_fact(page, rf_label_seconds(census->elapsed).text, "elapsed");
    }
    add_count(page, census->rank_count, "rank");
    if (census->count > census->rank_count) {
        add_count(page, census->count, "thread");
    }
    if (count_hosts(census) > 0) {
        add_count(page, count_hosts(census), "host");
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
    };
    rf_table table = rf_table_create("run", columns, RF_COUNT_OF(columns));

    rf_table_put_size(&table, summary->census.rank_count);
    rf_table_put_size(&table, summary->census.count);
    rf_table_put_text(&table, rf_tree_kind_name(summary->profile.tree_kind));
    rf_page_take_table(page, &table);
}

/* In the words of the terminal's headline, so that the two never disagree. */
static void add_caveats(const rf_summary *summary, rf_page *page)
{
    char *text = rf_caveats_text(summary);
    rf_span line;

    for (rf_span rest = rf_span_of(text); rf_span_next_line(&rest, &line);) {
        rf_page_note(page, "caveats", "%.*s", (int)line.length, line.start);
    }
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

    for (size_t i = 0; i < inputs->count && rf_table_row_count(&table) < MOST_DAMAGED; i++) {
        if (inputs->items[i].state != RF_INPUT_OK) {
            rf_page_put_text(&table, inputs->items[i].path, LONGEST_TEXT);
            rf_table_put_text(&table, rf_input_state_name(inputs->items[i].state));
            rf_page_put_text(&table, inputs->items[i].message, LONGEST_TEXT);
        }
    }
    if (rf_inputs_count_damaged(inputs) > MOST_DAMAGED) {
        rf_page_note(page, "overview", "The first %d damaged files are listed.", MOST_DAMAGED);
    }
    rf_page_take_table(page, &table);
}

static void add_settings(const rf_metadata *metadata, rf_page *page)
{
    static const rf_column columns[] = {{"key", RF_COLUMN_TEXT}, {"value", RF_COLUMN_TEXT}};
    rf_table table = rf_table_create("metadata", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < RF_MIN(metadata->count, MOST_SETTINGS); i++) {
        rf_page_put_text(&table, metadata->items[i].key, LONGEST_TEXT);
        rf_page_put_text(&table, metadata->items[i].value, LONGEST_TEXT);
    }
    if (metadata->count > MOST_SETTINGS) {
        rf_page_note(page, "overview", "The first %d of %zu recorded settings are listed.",
                     MOST_SETTINGS, metadata->count);
    }
    rf_page_take_table(page, &table);
}

void rf_report_overview(rf_report *report)
{
    const rf_summary *summary = report->summary;

    add_facts(summary, &report->page);
    add_run(summary, &report->page);
    add_caveats(summary, &report->page);
    add_damage(&summary->profile.inputs, &report->page);
    add_settings(&summary->profile.metadata, &report->page);
}
