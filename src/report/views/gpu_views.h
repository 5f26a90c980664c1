/* The views of GPUs, process groups and steps. */
#ifndef RF_REPORT_VIEWS_GPU_VIEWS_H
#define RF_REPORT_VIEWS_GPU_VIEWS_H

#include "report/views/view.h"

extern const rf_view rf_view_gpu;
extern const rf_view rf_view_launches;
extern const rf_view rf_view_stragglers;
extern const rf_view rf_view_steps;

#endif
