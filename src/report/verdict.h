/* The part of the first screen that says why the run was slow. */
#ifndef RF_REPORT_VERDICT_H
#define RF_REPORT_VERDICT_H

#include "model/summary.h"

#include <stdio.h>

/* On the first process. Sentences are wrapped at `width`. Prints nothing if nothing is known. */
void rf_print_verdict(const rf_summary *summary, size_t width, FILE *out);

#endif
