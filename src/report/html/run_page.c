#include "report/html/run_page.h"

#include "base/memory.h"
#include "model/derived.h"
#include "report/html/sections.h"
#include "report/privacy.h"

enum { MAX_METRICS = 200 };

size_t *rf_sections_cells(const rf_report *report, bool is_inclusive)
{
    size_t *cells = rf_allocate(report->metric_count + 1, sizeof *cells);

    for (size_t i = 0; i < report->metric_count; i++) {
        cells[i] = RF_INCLUSIVE(report->metrics[i]) + !is_inclusive;
    }
    return cells;
}

uint32_t *rf_sections_region_slots(const rf_report *report, size_t count)
{
    uint32_t *slots = rf_allocate_ids(report->summary->profile.regions.count);

    for (uint32_t slot = 0; slot < count; slot++) {
        slots[report->regions[slot]] = slot;
    }
    return slots;
}

static void choose_metrics(rf_report *report)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},      {"unit", RF_COLUMN_TEXT},
        {"total", RF_COLUMN_REAL},     {"is_first", RF_COLUMN_INTEGER},
        {"gpu_total", RF_COLUMN_REAL}, {"aggregate", RF_COLUMN_TEXT},
    };
    const rf_metrics *metrics = &report->summary->profile.metrics;
    rf_table table = rf_table_create("metrics", columns, RF_COUNT_OF(columns));

    report->metrics = rf_allocate(metrics->count, sizeof *report->metrics);
    for (size_t metric = 0; metric < metrics->count; metric++) {
        if (metric < MAX_METRICS || metric == report->options->metric) {
            report->metrics[report->metric_count++] = metric;
            rf_table_put_text(&table, metrics->items[metric].name);
            rf_table_put_text(&table, metrics->items[metric].unit);
            rf_table_put_real(&table, rf_summary_total(report->summary, metric));
            rf_table_put_integer(&table, metric == report->options->metric);
            rf_table_put_real(&table,
                              rf_summary_device_total(report->summary, metric, RF_DEVICE_GPU));
            rf_table_put_text(&table, rf_derived_noun(&report->summary->profile, metric));
        }
    }
    if (report->metric_count < metrics->count) {
        rf_page_note(&report->page, "caveats",
                     "This page has %zu of the run's %zu metrics; --metric adds another.",
                     report->metric_count, metrics->count);
    }
    rf_page_take_table(&report->page, &table);
}

bool rf_run_page_write(const rf_comm *comm, const rf_summary *summary,
                       const rf_report_options *options, const char *path, rf_error *error)
{
    char *title = rf_privacy_run_title(&summary->profile, options->style);
    rf_report report = {
        .comm = comm,
        .summary = summary,
        .options = options,
        .page = rf_page_create(title),
        .names = rf_names_create(&summary->profile.regions),
    };

    free(title);
    report.page.includes_private = options->style.includes_private;
    choose_metrics(&report);
    rf_sections_overview(&report);
    rf_sections_regions(&report);
    rf_sections_tree(&report);
    rf_sections_ranks(&report);
    rf_sections_timeline(&report);
    rf_sections_messages(&report);
    rf_sections_diagnosis(&report);
    rf_sections_gpu(&report);
    rf_sections_samples(&report);
    rf_page_add_table(&report.page, "names", &report.names.table);
    bool ok = !rf_comm_is_root(comm) || rf_page_write(&report.page, path, error);

    rf_page_release(&report.page);
    rf_names_release(&report.names);
    free(report.metrics);
    free(report.regions);
    return ok;
}
