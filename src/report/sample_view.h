/* The view of the samples by instruction and source line. */
#ifndef RF_REPORT_SAMPLE_VIEW_H
#define RF_REPORT_SAMPLE_VIEW_H

#include "report/view.h"

extern const rf_view rf_view_samples;

#endif
