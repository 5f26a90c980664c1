/* A prediction, for people and as a table. The summary is that of the predicted run. */
#ifndef RF_REPORT_TEXT_PREDICTION_TEXT_H
#define RF_REPORT_TEXT_PREDICTION_TEXT_H

#include "analysis/predict/scenario.h"
#include "model/summary.h"

#include <stdio.h>

/* `changes` says in words what was changed, or is empty. */
void rf_prediction_text_print(const rf_summary *summary, rf_prediction prediction,
                              const char *changes, FILE *out);

/* One row. */
rf_table rf_prediction_text_table(const rf_summary *summary, rf_prediction prediction,
                                  const char *changes);

#endif
