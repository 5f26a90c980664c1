/* The first screen's line on the region that is spread least evenly. */
#ifndef RF_REPORT_TEXT_UNEVENNESS_H
#define RF_REPORT_TEXT_UNEVENNESS_H

#include "report/views/view.h"

#include <stdio.h>

/*
 * The request's metric must be a sum. `noun` is what the run compares: "rank" or "thread". Returns
 * whether the line names one.
 */
bool rf_unevenness_print(const rf_view_request *request, const char *noun, FILE *out);

#endif
