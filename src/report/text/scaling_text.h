/* A scaling study as tables, and as a screen for people. The caller releases the tables. */
#ifndef RF_REPORT_TEXT_SCALING_TEXT_H
#define RF_REPORT_TEXT_SCALING_TEXT_H

#include "model/scaling.h"
#include "report/reshape.h"

#include <stdio.h>

rf_table rf_scaling_text_steps_table(const rf_scaling *scaling);

/* The study must have models. The region that will cost the most at the target size comes first. */
rf_table rf_scaling_text_models_table(const rf_scaling *scaling, rf_top top,
                                      bool is_human_readable);

/*
 * The study must have models. Prints a sentence into an empty buffer if, at the target size, some
 * regions will cost one rank far more than the mean.
 */
void rf_scaling_text_slowest(const rf_scaling *scaling, rf_buffer *out);

void rf_scaling_text_print(const rf_scaling *scaling, rf_top top, FILE *out);

#endif
