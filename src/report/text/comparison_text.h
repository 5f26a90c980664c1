/* A comparison as tables, and as a screen for people. */
#ifndef RF_REPORT_TEXT_COMPARISON_TEXT_H
#define RF_REPORT_TEXT_COMPARISON_TEXT_H

#include "model/comparison.h"
#include "report/reshape.h"

#include <stdio.h>

/* Takes the two shares, in percent. */
#define RF_COMPARISON_UNMATCHED                                                                  \
    "%.0f%% of the total before and %.0f%% after is in regions that the other side lacks, so a " \
    "slowdown there shows only in the total"

/* A row for each region or call path, the largest change first. The caller releases it. */
rf_table rf_comparison_text_table(const rf_comparison *comparison, bool of_paths, rf_top top,
                                  bool is_human_readable);

/* Fails if a table of whole call paths would pass the limit of model/deep_frames.h. */
bool rf_comparison_text_check_paths(const rf_comparison *comparison, rf_top top, rf_error *error);

void rf_comparison_text_print(const rf_comparison *comparison, rf_top top, FILE *out);

/* Appends the lines that name the sides and give the verdict. */
void rf_comparison_text_print_opening(const rf_comparison *comparison, rf_buffer *out);

/* Appends the regression that adds the most, for a one-line message. */
void rf_comparison_text_print_worst_regression(const rf_comparison *comparison, rf_buffer *out);

#endif
