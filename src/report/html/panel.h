/* Any table as a section of a page: sortable, and below a line chart if it names the columns. */
#ifndef RF_REPORT_HTML_PANEL_H
#define RF_REPORT_HTML_PANEL_H

#include "report/html/page.h"

typedef enum {
    RF_AXES_LINEAR,
    RF_AXES_LOGARITHMIC,
} rf_panel_axes;

/*
 * Only the heading and the table are needed. The texts after them name columns. A column called
 * "name" is shown first, as the names of regions.
 */
typedef struct {
    const char *heading;
    const char *description;
    const rf_table *table;
    const char *x;         /* numbers; or texts, such as commits, which keep the rows' order */
    const char *y;         /* without `x` and `y` there is no chart */
    const char *reference; /* a dashed line beside `y`, such as the ideal or a fit */
    const char *series;    /* a line for each value of this column; the first few are drawn */
    rf_panel_axes axes;
} rf_panel;

void rf_panel_add(rf_page *page, const rf_panel *panel);

/* A page of one panel. `path` is an empty file, such as the temporary of an rf_target. */
bool rf_panel_write_page(const char *title, const rf_panel *panel, const char *path,
                         rf_error *error);

#endif
