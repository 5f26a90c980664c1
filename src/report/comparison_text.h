/* A comparison as tables, and as a screen for people. */
#ifndef RF_REPORT_COMPARISON_TEXT_H
#define RF_REPORT_COMPARISON_TEXT_H

#include "model/comparison.h"
#include "report/reshape.h"

#include <stdio.h>

/* A row for each region or call path, the largest change first. The caller releases it. */
rf_table rf_comparison_table(const rf_comparison *comparison, bool of_paths, rf_top top,
                             bool is_for_people);

void rf_print_comparison(const rf_comparison *comparison, rf_top top, FILE *out);

/* Appends the lines that name the sides and give the verdict. */
void rf_print_comparison_opening(const rf_comparison *comparison, rf_buffer *out);

/* Appends the regression that adds the most, for a one-line message. */
void rf_print_worst_regression(const rf_comparison *comparison, rf_buffer *out);

#endif
