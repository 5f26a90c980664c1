/* What processes tell each other while they match, and the queues in which it waits. */
#ifndef RF_ANALYSIS_WAITS_NOTES_H
#define RF_ANALYSIS_WAITS_NOTES_H

#include "analysis/waits/journal.h"
#include "parallel/exchange.h"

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
} rf_match_note;

/* Tells an entry whom it may have waited for. */
typedef struct {
    uint64_t partner_enter;
    uint64_t first_end;
    uint32_t location;
    uint32_t index;
    rf_partner partner;
} rf_answer;

void rf_take_answer(rf_journal *journal, const rf_answer *answer);

/* To the owner of `note`, or at once if that is this process. Only collectives use `first_end`. */
void rf_post_answer(rf_journal *journal, rf_mailbag *bag, const rf_match_note *note,
                    const rf_match_note *partner, uint64_t first_end);

/* First-in first-out queues by key. An empty one takes no memory. */
typedef struct {
    rf_map last; /* each queue is a ring, so its last note leads to its first */
    rf_paged pool;
    uint32_t unused;
} rf_queues;

rf_queues rf_queues_create(void);
void rf_queues_release(rf_queues *queues);

void rf_queues_push(rf_queues *queues, uint64_t key, const rf_match_note *note);

/* False if the queue is empty. */
bool rf_queues_pop(rf_queues *queues, uint64_t key, rf_match_note *note);

/* Pops `other` if the queue holds notes of another kind. Otherwise pushes `note`, and is false. */
bool rf_queues_meet(rf_queues *queues, uint64_t key, const rf_match_note *note,
                    rf_match_note *other);

#endif
