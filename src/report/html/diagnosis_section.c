/* Why the run was slow: findings and efficiencies, and for traces the timeline and the waits. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/html/call_paths.h"
#include "report/html/wait_details.h"
#include "report/text/efficiency_text.h"
#include "report/text/wait_text.h"

enum { MAX_ROWS = 100 };

static void add_findings(rf_report *report)
{
    static const rf_column columns[] = {
        {"text", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},
        {"region", RF_COLUMN_INTEGER},
        {"predicted", RF_COLUMN_INTEGER},
    };
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;
    rf_table table = rf_table_create("findings", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        rf_table_put_text(&table, diagnosis->findings[i].text);
        rf_table_put_real(&table, diagnosis->findings[i].seconds);
        rf_table_put_id(&table, rf_names_get(&report->names, diagnosis->findings[i].region));
        rf_table_put_integer(&table, diagnosis->findings[i].is_predicted);
    }
    rf_page_take_table(&report->page, &table);
}

static void put_gauge(const char *name, double value, const char *meaning, rf_table *table)
{
    rf_table_put_text(table, name);
    rf_table_put_real(table, value);
    rf_table_put_text(table, meaning);
}

static void add_note(const rf_summary *summary, void (*describe)(const rf_summary *, rf_buffer *),
                     const char *section, rf_page *page)
{
    rf_buffer text = {0};

    describe(summary, &text);
    if (text.length > 0) {
        rf_page_note(page, section, "%s", rf_buffer_text(&text));
    }
    rf_buffer_release(&text);
}

static void add_efficiency(const rf_summary *summary, rf_page *page)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT}, {"value", RF_COLUMN_REAL}, {"meaning", RF_COLUMN_TEXT}};
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;

    if (!efficiency->is_known) {
        return;
    }
    rf_table table = rf_table_create("efficiency", columns, RF_COUNT_OF(columns));
    char *meaning = rf_text_format("The threads' useful part of %s, without start-up and shutdown",
                                   rf_units_label_seconds(efficiency->runtime).text);

    put_gauge("Parallel efficiency", efficiency->parallel, meaning, &table);
    free(meaning);
    put_gauge("Load balance", efficiency->load_balance, "Mean over largest useful time", &table);
    put_gauge(rf_efficiency_text_loss(efficiency).title, efficiency->communication,
              "Largest useful time over the run time", &table);
    rf_page_take_table(page, &table);
    add_note(summary, rf_efficiency_text_levels, "efficiency", page);
    add_note(summary, rf_efficiency_text_shares, "efficiency", page);
}

static void add_timeline(rf_report *report)
{
    const rf_timeline *timeline = &report->summary->profile.trace_stats.timeline;
    rf_table table = rf_table_create("timeline", &(rf_column){"region", RF_COLUMN_INTEGER}, 1);

    for (size_t i = 0; i < timeline->region_count; i++) {
        rf_table_put_id(&table, rf_names_get(&report->names, timeline->regions[i]));
    }
    rf_page_take_table(&report->page, &table);
    rf_page_add_numbers(&report->page, "timeline_step", &timeline->bin_seconds, 1, RF_PAGE_DIGITS);
    rf_page_add_numbers(&report->page, "timeline_seconds", timeline->seconds,
                        timeline->region_count * timeline->bin_count, RF_PAGE_FEW_DIGITS);
}

/* The waits in process groups are never added to those in MPI and OpenMP. */
static bool is_in_total(const rf_diagnosis *diagnosis, rf_wait_kind kind)
{
    return rf_diagnosis_idle_seconds(diagnosis) > 0 ? rf_wait_is_idle(kind)
                                                    : rf_wait_is(kind, RF_BETWEEN_GPUS);
}

static void add_wait_kinds(const rf_diagnosis *diagnosis, rf_page *page)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},
        {"is_idle", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("wait_kinds", columns, RF_COUNT_OF(columns));

    for (rf_wait_kind kind = 0; (size_t)kind < RF_WAIT_KIND_COUNT; kind++) {
        if (kind != RF_WAIT_CRITICAL_PATH && !rf_wait_is(kind, RF_IS_DELAY) &&
            diagnosis->wait_seconds[kind] > 0) {
            rf_table_put_text(&table, rf_wait_kind_label(kind));
            rf_table_put_real(&table, diagnosis->wait_seconds[kind]);
            rf_table_put_integer(&table, is_in_total(diagnosis, kind));
        }
    }
    rf_page_take_table(page, &table);
}

static void note_rest(rf_page *page, const char *section, size_t count, double seconds)
{
    if (count > 0) {
        rf_page_note(page, section, "Not listed: %s smaller row%s, with %s in all.",
                     rf_units_label_count((double)count).text, rf_plural(count),
                     rf_units_label_seconds(seconds).text);
    }
}

static void add_wait_sites(rf_report *report)
{
    static const rf_column columns[] = {
        {"kind", RF_COLUMN_TEXT},
        {"region", RF_COLUMN_INTEGER},
        {"callers", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},
        {"cause_rank", RF_COLUMN_INTEGER},
        {"cause_region", RF_COLUMN_INTEGER},
        {"cause_seconds", RF_COLUMN_REAL},
        {"guessed", RF_COLUMN_INTEGER},
        {"cause_thread", RF_COLUMN_INTEGER},
    };
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;
    rf_table table = rf_table_create("wait_sites", columns, RF_COUNT_OF(columns));
    rf_map guessed_nodes = rf_wait_text_guessed_nodes(diagnosis);
    rf_wait_site shown[MAX_ROWS];
    size_t rest = 0;
    double rest_seconds = 0;

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const rf_wait_site *site = &diagnosis->sites[i];

        if (!rf_wait_is_idle(site->kind) && !rf_wait_is(site->kind, RF_BETWEEN_GPUS)) {
            continue;
        }
        if (rf_table_row_count(&table) == MAX_ROWS) {
            rest++;
            rest_seconds += site->seconds;
            continue;
        }
        shown[rf_table_row_count(&table)] = *site;
        rf_table_put_text(&table, rf_wait_kind_label(site->kind));
        rf_call_paths_put_region(report, site->node, &table);
        rf_call_paths_put_callers(&report->summary->profile, site->node, &table);
        rf_table_put_real(&table, site->seconds);
        rf_table_put_integer(&table, site->cause.rank);
        rf_call_paths_put_region(report, site->cause.node, &table);
        rf_table_put_real(&table, site->cause_seconds);
        rf_table_put_integer(&table,
                             rf_wait_text_is_guessed(&guessed_nodes, site->kind, site->node));
        rf_table_put_integer(&table, site->cause.thread);
    }
    rf_wait_details_add(report, shown, rf_table_row_count(&table));
    rf_map_release(&guessed_nodes);
    note_rest(&report->page, "waits", rest, rest_seconds);
    rf_page_take_table(&report->page, &table);
}

static void add_root_causes(rf_report *report)
{
    static const rf_column columns[] = {
        {"region", RF_COLUMN_INTEGER}, {"callers", RF_COLUMN_TEXT},
        {"seconds", RF_COLUMN_REAL},   {"direct", RF_COLUMN_REAL},
        {"indirect", RF_COLUMN_REAL},  {"idle", RF_COLUMN_REAL},
        {"rank", RF_COLUMN_INTEGER},   {"rank_seconds", RF_COLUMN_REAL},
    };
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;
    rf_table table = rf_table_create("root_causes", columns, RF_COUNT_OF(columns));
    double totals[] = {rf_diagnosis_caused_seconds(diagnosis),
                       diagnosis->wait_seconds[RF_WAIT_UNATTRIBUTED]};
    size_t rest = 0;
    double rest_seconds = 0;

    for (size_t i = 0; i < diagnosis->root_cause_count; i++) {
        const rf_root_cause *cause = &diagnosis->root_causes[i];

        if (i >= MAX_ROWS) {
            rest++;
            rest_seconds += cause->direct + cause->indirect;
            continue;
        }
        rf_call_paths_put_region(report, cause->node, &table);
        rf_call_paths_put_callers(&report->summary->profile, cause->node, &table);
        rf_table_put_real(&table, cause->direct + cause->indirect);
        rf_table_put_real(&table, cause->direct);
        rf_table_put_real(&table, cause->indirect);
        rf_table_put_real(&table, cause->idle);
        rf_table_put_integer(&table, cause->rank);
        rf_table_put_real(&table, cause->rank_direct + cause->rank_indirect);
    }
    note_rest(&report->page, "delays", rest, rest_seconds);
    rf_page_add_numbers(&report->page, "delay_totals", totals, RF_COUNT_OF(totals), RF_PAGE_DIGITS);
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
    size_t shown = RF_MIN(diagnosis->critical_count, MAX_ROWS);
    double rest_seconds = 0;

    for (size_t i = 0; i < shown; i++) {
        const rf_critical_node *step = &diagnosis->critical[i];

        rf_call_paths_put_region(report, step->node, &table);
        rf_call_paths_put_callers(&report->summary->profile, step->node, &table);
        rf_table_put_real(&table, step->seconds);
        rf_table_put_real(&table, step->mean);
        rf_table_put_real(&table, step->imbalance);
    }
    for (size_t i = shown; i < diagnosis->critical_count; i++) {
        rest_seconds += diagnosis->critical[i].seconds;
    }
    note_rest(&report->page, "critical", diagnosis->critical_count - shown, rest_seconds);
    if (rf_diagnosis_has_broken_chains(diagnosis)) {
        rf_page_note(&report->page, "critical", "%s",
                     "More MPI time was left unexamined than waiting was found, so the true path "
                     "may run through other ranks.");
        rf_page_note(&report->page, "delays", "%s",
                     "More MPI time was left unexamined than waiting was found, so a rank that is "
                     "named here may have been held up itself.");
    }
    rf_page_add_numbers(&report->page, "critical_seconds",
                        &diagnosis->wait_seconds[RF_WAIT_CRITICAL_PATH], 1, RF_PAGE_DIGITS);
    rf_page_take_table(&report->page, &table);
}

void rf_sections_diagnosis(rf_report *report)
{
    const rf_diagnosis *diagnosis = &report->summary->diagnosis;

    add_findings(report);
    add_efficiency(report->summary, &report->page);
    add_timeline(report);
    add_wait_kinds(diagnosis, &report->page);
    add_note(report->summary, rf_wait_text_unexamined, "waits", &report->page);
    add_note(report->summary, rf_wait_text_unmatched, "waits", &report->page);
    add_note(report->summary, rf_wait_text_guessed, "waits", &report->page);
    add_wait_sites(report);
    add_root_causes(report);
    add_critical_path(report);
}
