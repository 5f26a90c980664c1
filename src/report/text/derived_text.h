/* What screens and pages say about derived metrics. */
#ifndef RF_REPORT_TEXT_DERIVED_TEXT_H
#define RF_REPORT_TEXT_DERIVED_TEXT_H

#include "model/summary.h"

/* Appends a line for each derived metric, with its expression and its value for the whole run. */
void rf_derived_text_print_definitions(const rf_summary *summary, rf_buffer *out);

/* Appends a line with the usual metrics that the run's counters would give, if there are any. */
void rf_derived_text_print_usual(const rf_summary *summary, rf_buffer *out);

#endif
