/*
 * The records that processes send each other while they match, and the queues in which records wait
 * for their partners.
 */
#ifndef RF_ANALYSIS_WAITS_MATCH_RECORD_H
#define RF_ANALYSIS_WAITS_MATCH_RECORD_H

#include "analysis/waits/comm_log.h"
#include "comm/alltoallv.h"

/* One side of a message, or one member of a collective. */
typedef struct {
    uint64_t time;  /* of its first entry */
    uint64_t enter; /* of the send, the post or the collective */
    uint64_t done;  /* when a receive or collective completed; how long a send could have waited */
    rf_partner start;
    uint32_t end_index; /* the entry that gets the answer */
    int32_t rank;
    rf_envelope envelope; /* a collective's tag is its number on the communicator */
    uint32_t next;        /* in its queue */
    uint8_t kind;
    uint8_t flags;
    uint8_t pattern;
} rf_match_record;

/* Sorts records by time, and then by entry. */
void rf_match_record_sort(rf_match_record *records, size_t count);

/* Tells an entry whom it may have waited for. */
typedef struct {
    uint64_t partner_enter;
    uint64_t first_end;
    uint32_t location;
    uint32_t index;
    rf_partner partner;
    rf_gap gap; /* with one, the answer has no partner */
} rf_answer;

void rf_match_record_take_answer(rf_comm_log *comm_log, const rf_answer *answer);

/*
 * Sends an answer to the process that owns `record`, or applies it at once if that is this process.
 * `first_end` is a collective's earliest end, or a team's earliest begin.
 */
void rf_match_record_post_answer(rf_comm_log *comm_log, rf_alltoallv *alltoallv,
                                 const rf_match_record *record, const rf_match_record *partner,
                                 uint64_t first_end);

/* Tells the entry that would get the answer to `record` why its call cannot be examined. */
void rf_match_record_post_gap(rf_comm_log *comm_log, rf_alltoallv *alltoallv,
                              const rf_match_record *record, rf_gap gap);

/* Notes that `record` cannot end before `needed` has begun, whether or not it waited for that. */
void rf_match_record_add_dependency(rf_comm_log *comm_log, const rf_match_record *record,
                                    const rf_match_record *needed, bool is_chained);

/* First-in first-out queues by key. An empty one takes no memory. */
typedef struct {
    rf_map last; /* each queue is a ring, so its last record leads to its first */
    rf_paged pool;
    uint32_t unused;
} rf_queues;

rf_queues rf_queues_create(void);
void rf_queues_release(rf_queues *queues);

void rf_queues_push(rf_queues *queues, uint64_t key, const rf_match_record *record);

/* False if the queue is empty. */
bool rf_queues_pop(rf_queues *queues, uint64_t key, rf_match_record *record);

/*
 * If the queue holds records of another kind, pops the first into `other` and returns true.
 * Otherwise it pushes `record` and returns false.
 */
bool rf_queues_meet(rf_queues *queues, uint64_t key, const rf_match_record *record,
                    rf_match_record *other);

#endif
