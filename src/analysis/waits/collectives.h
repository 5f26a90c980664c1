/* Decides who waited for whom in one instance of a collective. Nothing here communicates. */
#ifndef RF_ANALYSIS_WAITS_COLLECTIVES_H
#define RF_ANALYSIS_WAITS_COLLECTIVES_H

#include "analysis/waits/clock_evidence.h"
#include "analysis/waits/notes.h"
#include "parallel/exchange.h"

typedef struct {
    rf_journal *journal;
    rf_mailbag *answers;
    rf_clock_evidence *evidence;
    rf_match_note *members; /* at least one, in any order; they may be reordered */
    size_t count;
} rf_instance;

void rf_answer_collective(const rf_instance *instance);

#endif
