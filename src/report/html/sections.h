/*
 * The sections of a run's report. Each function is collective and adds its section to the root's
 * page. Each keeps to a size limit, which docs/report.md lists.
 */
#ifndef RF_REPORT_HTML_SECTIONS_H
#define RF_REPORT_HTML_SECTIONS_H

#include "report/html/names.h"
#include "report/html/page.h"
#include "report/html/run_page.h"

/* The page shows this many clusters. Further ones are shown together as one. */
enum { RF_REPORT_CLUSTERS = 16 };

typedef struct {
    const rf_comm *comm;
    const rf_summary *summary;
    const rf_report_options *options;
    rf_page page;
    rf_page_names names;

    size_t *metrics; /* those that the page offers */
    size_t metric_count;
    uint32_t *regions; /* those of the table, the most important first */
    size_t region_count;
} rf_report;

void rf_sections_overview(rf_report *report);
void rf_sections_regions(rf_report *report); /* chooses report->regions */
void rf_sections_tree(rf_report *report);
void rf_sections_ranks(rf_report *report);
void rf_sections_timeline(rf_report *report);
void rf_sections_messages(rf_report *report);
void rf_sections_diagnosis(rf_report *report);
void rf_sections_gpu(rf_report *report);
void rf_sections_samples(rf_report *report);

/* The inclusive or exclusive cell of each metric, with room for one more. The caller frees them. */
size_t *rf_sections_cells(const rf_report *report, bool is_inclusive);

/* The first `count` of report->regions as slots of an rf_grouping. The caller frees them. */
uint32_t *rf_sections_region_slots(const rf_report *report, size_t count);

#endif
