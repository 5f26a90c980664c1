/* What the first screen and the page say about the limits of the waits that were found. */
#ifndef RF_REPORT_TEXT_WAIT_TEXT_H
#define RF_REPORT_TEXT_WAIT_TEXT_H

#include "model/summary.h"

/* Appends the share of the time that `seconds` are: of what the efficiencies divide, if any. */
void rf_wait_text_share(const rf_summary *summary, double seconds, rf_buffer *out);

/* Each prints a sentence into an empty buffer, or nothing if it has nothing to say. */
void rf_wait_text_guessed(const rf_summary *summary, rf_buffer *out);
void rf_wait_text_unexamined(const rf_summary *summary, rf_buffer *out);
void rf_wait_text_unmatched(const rf_summary *summary, rf_buffer *out);

/* The nodes of the collectives whose members are guessed, as keys. The caller releases the map. */
rf_map rf_wait_text_guessed_nodes(const rf_diagnosis *diagnosis);

/* Whether the cause of a wait on one of those nodes is a guess. */
bool rf_wait_text_is_guessed(const rf_map *guessed_nodes, rf_wait_kind kind, uint32_t node);

#endif
