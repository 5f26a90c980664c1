/* Views with a row for each region, or for each family of regions. */
#ifndef RF_REPORT_VIEWS_REGION_VIEWS_H
#define RF_REPORT_VIEWS_REGION_VIEWS_H

#include "report/views/view.h"

extern const rf_view rf_view_flat;
extern const rf_view rf_view_methods;
extern const rf_view rf_view_overhead;

#endif
