/* The views of who calls a region, and of what it calls. */
#ifndef RF_REPORT_VIEWS_CALL_VIEWS_H
#define RF_REPORT_VIEWS_CALL_VIEWS_H

#include "report/views/view.h"

extern const rf_view rf_view_callers;
extern const rf_view rf_view_callees;

#endif
