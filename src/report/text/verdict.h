/* The part of the first screen that says why the run was slow. */
#ifndef RF_REPORT_TEXT_VERDICT_H
#define RF_REPORT_TEXT_VERDICT_H

#include "model/summary.h"

#include <stdio.h>

/* On the first process. Sentences are wrapped at `width`. Prints nothing if nothing is known. */
void rf_verdict_print(const rf_summary *summary, size_t width, FILE *out);

/* Appends a finding's seconds, worded as a bound unless a replay has predicted them. */
void rf_verdict_print_gain(const rf_finding *finding, rf_buffer *out);

#endif
