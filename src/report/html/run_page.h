/* The report of one run. */
#ifndef RF_REPORT_HTML_RUN_PAGE_H
#define RF_REPORT_HTML_RUN_PAGE_H

#include "comm/comm.h"
#include "model/summary.h"
#include "report/markup.h"
#include "report/reshape.h"

typedef struct {
    rf_picture_style style;
    size_t metric; /* the one that is shown first */
    rf_top binaries;
    rf_top symbols;
} rf_report_options;

/*
 * Collective, but only the first process writes, and only it can fail. `path` is an empty file,
 * such as the temporary of an rf_target.
 */
bool rf_run_page_write(const rf_comm *comm, const rf_summary *summary,
                       const rf_report_options *options, const char *path, rf_error *error);

#endif
