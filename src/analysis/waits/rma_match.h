/*
 * Matches the epochs of one-sided communication: each post with a start, each complete with a wait,
 * and each lock with the unlock that let it in. Nothing here communicates.
 */
#ifndef RF_ANALYSIS_WAITS_RMA_MATCH_H
#define RF_ANALYSIS_WAITS_RMA_MATCH_H

#include "analysis/waits/match_record.h"

/* Of the epochs on one window and target that have ended, those whose unlock was entered last. */
typedef struct {
    rf_match_record any;
    rf_match_record exclusive; /* its kind is RF_ENTRY_VOID while there is none, as for `any` */
} rf_last_unlocks;

/* The state of one process, for the targets whose home it is. */
typedef struct {
    rf_comm_log *comm_log;
    rf_alltoallv *answers;
    rf_queues *queues; /* borrowed; it holds the ends that have not met their other end yet */
    rf_map pairs;      /* numbers each origin and target */
    rf_map targets;    /* by window and target: a place in `unlocks` */
    rf_last_unlocks *unlocks;
    size_t unlock_capacity;
} rf_rma_matcher;

void rf_rma_match_release(rf_rma_matcher *self);

/* The rank to whose home the entry sends a record, or -1 if it sends none. */
int32_t rf_rma_match_target(const rf_comm_entry *entry, int32_t own_rank);

/* Takes the records in the order of their times. */
void rf_rma_match_take(rf_rma_matcher *self, const rf_match_record *record);

/*
 * MPI lets any call of an epoch block. After matching, this moves the partner of each start and
 * lock to the call that was running when the partner came, or drops it if none was.
 */
void rf_rma_match_place_waits(rf_comm_log *comm_log, size_t location);

#endif
