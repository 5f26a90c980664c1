/* What lies behind a row of the page's wait states: who waited for whom, why, and when. */
#ifndef RF_REPORT_HTML_WAIT_DETAILS_H
#define RF_REPORT_HTML_WAIT_DETAILS_H

#include "report/html/sections.h"

/* Collective. The root's `sites` are the rows of its table; those of the others are ignored. */
void rf_wait_details_add(rf_report *report, const rf_wait_site *sites, size_t count);

#endif
