/* The view of the hosts that a run's ranks were on. */
#ifndef RF_REPORT_VIEWS_HOST_VIEW_H
#define RF_REPORT_VIEWS_HOST_VIEW_H

#include "report/views/view.h"

extern const rf_view rf_view_hosts;

#endif
