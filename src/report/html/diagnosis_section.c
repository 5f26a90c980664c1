/* Why the run was slow: findings and efficiencies, and for traces the timeline and the waits. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/appearance.h"
#include "report/render.h"

enum { MOST_ROWS = 100, CALLERS_SHOWN = 3, CALLER_WIDTH = 60 };

static void add_findings(rf_report *report)
{
    static const rf_column columns[] = {
        {"text", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},
        {"region", RF_COLUMN_INTEGER},
    };
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;
    rf_table table = rf_table_create("findings", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        rf_table_put_text(&table, diagnosis->findings[i].text);
        rf_table_put_real(&table, diagnosis->findings[i].seconds);
        rf_table_put_id(&table, rf_page_name(&report->names, diagnosis->findings[i].region));
    }
    rf_page_take_table(&report->page, &table);
}

static void add_efficiency(const rf_efficiency *efficiency, rf_page *page)
{
    const double values[] = {efficiency->parallel, efficiency->load_balance,
                             efficiency->communication};

    if (efficiency->is_known) {
        rf_page_add_numbers(page, "efficiency", values, RF_COUNT_OF(values), RF_PAGE_DIGITS);
    }
}

static void add_timeline(rf_report *report)
{
    const rf_timeline *timeline = &report->summary->profile.course.timeline;
    rf_table table = rf_table_create("timeline", &(rf_column){"region", RF_COLUMN_INTEGER}, 1);

    for (size_t i = 0; i < timeline->region_count; i++) {
        rf_table_put_id(&table, rf_page_name(&report->names, timeline->regions[i]));
    }
    rf_page_take_table(&report->page, &table);
    rf_page_add_numbers(&report->page, "timeline_step", &timeline->bin_seconds, 1, RF_PAGE_DIGITS);
    rf_page_add_numbers(&report->page, "timeline_seconds", timeline->seconds,
                        timeline->region_count * timeline->bin_count, RF_PAGE_FEW_DIGITS);
}

static void put_node(rf_report *report, uint32_t node, rf_table *table)
{
    const rf_tree *tree = &report->summary->profile.tree;

    rf_table_put_id(
        table, node == RF_NONE ? RF_NONE : rf_page_name(&report->names, tree->nodes[node].region));
}

/* The nearest few, the innermost first. */
static void put_callers(const rf_profile *profile, uint32_t node, rf_table *table)
{
    const rf_node *nodes = profile->tree.nodes;
    uint32_t caller = node == RF_NONE ? RF_NONE : nodes[node].parent;
    rf_buffer text = {0};
    rf_buffer label = {0};

    for (size_t i = 0; i < CALLERS_SHOWN && caller != RF_NONE; i++) {
        label.length = 0;
        rf_print_label(profile->regions.items[nodes[caller].region].name, &label);
        rf_buffer_append_text(&text, i > 0 ? " \xE2\x86\x90 " : "");
        rf_print_name(rf_buffer_text(&label), CALLER_WIDTH, &text);
        caller = nodes[caller].parent;
    }
    rf_table_put_text(table, rf_buffer_text(&text));
    rf_buffer_release(&text);
    rf_buffer_release(&label);
}

static void add_wait_kinds(const rf_diagnosis *diagnosis, rf_page *page)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},
        {"is_idle", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("wait_kinds", columns, RF_COUNT_OF(columns));

    for (rf_wait_kind kind = 0; kind < RF_WAIT_CRITICAL_PATH; kind++) {
        if (diagnosis->wait_seconds[kind] > 0) {
            rf_table_put_text(&table, rf_wait_kind_label(kind));
            rf_table_put_real(&table, diagnosis->wait_seconds[kind]);
            rf_table_put_integer(&table, rf_wait_is_idle(kind));
        }
    }
    rf_page_take_table(page, &table);
}

static void note_rest(rf_page *page, const char *section, size_t count, double seconds)
{
    if (count > 0) {
        rf_page_note(page, section, "Not listed: %s smaller row%s, with %s in all.",
                     rf_label_count((double)count).text, rf_plural(count),
                     rf_label_seconds(seconds).text);
    }
}

static void add_wait_sites(rf_report *report)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},          {"region", RF_COLUMN_INTEGER},
        {"callers", RF_COLUMN_TEXT},       {"seconds", RF_COLUMN_REAL},
        {"cause_rank", RF_COLUMN_INTEGER}, {"cause_region", RF_COLUMN_INTEGER},
        {"cause_seconds", RF_COLUMN_REAL},
    };
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;
    rf_table table = rf_table_create("wait_sites", columns, RF_COUNT_OF(columns));
    size_t rest = 0;
    double rest_seconds = 0;

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];

        if (!rf_wait_is_idle(site->kind)) {
            continue;
        }
        if (rf_table_row_count(&table) == MOST_ROWS) {
            rest++;
            rest_seconds += site->seconds;
            continue;
        }
        rf_table_put_text(&table, rf_wait_kind_label(site->kind));
        put_node(report, site->node, &table);
        put_callers(&report->summary->profile, site->node, &table);
        rf_table_put_real(&table, site->seconds);
        rf_table_put_integer(&table, site->cause.rank);
        put_node(report, site->cause.node, &table);
        rf_table_put_real(&table, site->cause_seconds);
    }
    note_rest(&report->page, "waits", rest, rest_seconds);
    rf_page_take_table(&report->page, &table);
}

static void add_critical_path(rf_report *report)
{
    static const rf_column columns[] = {
        {"region", RF_COLUMN_INTEGER}, {"callers", RF_COLUMN_TEXT},   {"seconds", RF_COLUMN_REAL},
        {"mean", RF_COLUMN_REAL},      {"imbalance", RF_COLUMN_REAL},
    };
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;
    rf_table table = rf_table_create("critical", columns, RF_COUNT_OF(columns));
    size_t shown = RF_MIN(diagnosis->critical_count, MOST_ROWS);
    double rest_seconds = 0;

    for (size_t i = 0; i < shown; i++) {
        const rf_critical_node *step = &diagnosis->critical[i];

        put_node(report, step->node, &table);
        put_callers(&report->summary->profile, step->node, &table);
        rf_table_put_real(&table, step->seconds);
        rf_table_put_real(&table, step->mean);
        rf_table_put_real(&table, step->imbalance);
    }
    for (size_t i = shown; i < diagnosis->critical_count; i++) {
        rest_seconds += diagnosis->critical[i].seconds;
    }
    note_rest(&report->page, "critical", diagnosis->critical_count - shown, rest_seconds);
    rf_page_add_numbers(&report->page, "critical_seconds",
                        &diagnosis->wait_seconds[RF_WAIT_CRITICAL_PATH], 1, RF_PAGE_DIGITS);
    rf_page_take_table(&report->page, &table);
}

void rf_report_diagnosis(rf_report *report)
{
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;

    add_findings(report);
    add_efficiency(&diagnosis->efficiency, &report->page);
    add_timeline(report);
    add_wait_kinds(diagnosis, &report->page);
    add_wait_sites(report);
    add_critical_path(report);
}
