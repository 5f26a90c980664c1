/* Views of the run's locations, and of what was recorded beside the regions. */
#ifndef RF_REPORT_VIEWS_RUN_VIEWS_H
#define RF_REPORT_VIEWS_RUN_VIEWS_H

#include "report/views/view.h"

extern const rf_view rf_view_locations;
extern const rf_view rf_view_unattributed;
extern const rf_view rf_view_clusters;
extern const rf_view rf_view_counters;
extern const rf_view rf_view_messages;
extern const rf_view rf_view_metadata;
extern const rf_view rf_view_inputs;

#endif
