/* The view of the samples by instruction and source line. */
#ifndef RF_REPORT_VIEWS_SAMPLE_VIEW_H
#define RF_REPORT_VIEWS_SAMPLE_VIEW_H

#include "report/views/view.h"

extern const rf_view rf_view_samples;

#endif
