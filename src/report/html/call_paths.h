/* Fills the cells that name a call path in a page's table. A node may be RF_NONE. */
#ifndef RF_REPORT_HTML_CALL_PATHS_H
#define RF_REPORT_HTML_CALL_PATHS_H

#include "report/html/sections.h"

/* Puts the page's number for the node's region. */
void rf_call_paths_put_region(rf_report *report, uint32_t node, rf_table *table);

/* Puts the nearest few callers as a text, the innermost first. */
void rf_call_paths_put_callers(const rf_profile *profile, uint32_t node, rf_table *table);

#endif
