/* Decides who waited for whom in one instance of a collective. Nothing here communicates. */
#ifndef RF_ANALYSIS_WAITS_COLLECTIVES_H
#define RF_ANALYSIS_WAITS_COLLECTIVES_H

#include "analysis/waits/clock_evidence.h"
#include "analysis/waits/match_record.h"
#include "comm/alltoallv.h"

typedef struct {
    rf_comm_log *comm_log;
    rf_alltoallv *answers;
    rf_clock_evidence *evidence;
    rf_match_record *members; /* at least one, in any order; they may be reordered */
    size_t count;
} rf_instance;

void rf_collectives_answer(const rf_instance *instance);

/* Tells each member that it may have waited for one that has no record. */
void rf_collectives_mark_incomplete(const rf_instance *instance);

#endif
