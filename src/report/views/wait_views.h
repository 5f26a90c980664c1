/* Views of why a run was slow, and of how it went. */
#ifndef RF_REPORT_VIEWS_WAIT_VIEWS_H
#define RF_REPORT_VIEWS_WAIT_VIEWS_H

#include "report/views/view.h"

extern const rf_view rf_view_findings;
extern const rf_view rf_view_efficiency;
extern const rf_view rf_view_waits;
extern const rf_view rf_view_causes;
extern const rf_view rf_view_delays;
extern const rf_view rf_view_critical_path;
extern const rf_view rf_view_timeline;
extern const rf_view rf_view_message_sizes;
extern const rf_view rf_view_clocks;

#endif
