/* The sentences about POP's efficiencies, for the first screen and the page. */
#ifndef RF_REPORT_TEXT_EFFICIENCY_TEXT_H
#define RF_REPORT_TEXT_EFFICIENCY_TEXT_H

#include "model/summary.h"

/* The third factor is named after what keeps the busiest thread from working all the time. */
typedef struct {
    const char *word;  /* in a sentence */
    const char *title; /* on its own */
} rf_efficiency_loss;

rf_efficiency_loss rf_efficiency_text_loss(const rf_efficiency *efficiency);

/* Each appends a sentence, or nothing if the run gives no ground for it. */
void rf_efficiency_text_factors(const rf_summary *summary, rf_buffer *out);
void rf_efficiency_text_levels(const rf_summary *summary, rf_buffer *out);
void rf_efficiency_text_shares(const rf_summary *summary, rf_buffer *out);

#endif
