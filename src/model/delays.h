/* Waiting, charged to the call paths that caused it. A location lists these among its waits. */
#ifndef RF_MODEL_DELAYS_H
#define RF_MODEL_DELAYS_H

#include "model/waits.h"

/* A short-term cost is waiting that a delay caused directly; a long-term one, through other waits.
 */
static inline rf_wait_kind rf_delay_kind(rf_delay_family family, bool is_long_term)
{
    return (rf_wait_kind)(RF_WAIT_FIRST_DELAY + 2 * family + is_long_term);
}

/* These two are for the kinds that rf_delay_kind() gives. */

static inline rf_delay_family rf_delay_family_of(rf_wait_kind kind)
{
    return (rf_delay_family)((kind - RF_WAIT_FIRST_DELAY) / 2);
}

static inline bool rf_delay_is_long_term(rf_wait_kind kind)
{
    return (kind - RF_WAIT_FIRST_DELAY) % 2 != 0;
}

/* Whether a kind with the trait RF_IS_DELAY is one of those that add up to the waiting time. */
static inline bool rf_delay_is_waiting(rf_wait_kind kind)
{
    return kind == RF_WAIT_UNATTRIBUTED || rf_delay_family_of(kind) != RF_DELAY_OMP_IDLE;
}

/* One call path's delay costs. The seconds are sums over all locations that waited. */
typedef struct {
    uint32_t node;
    uint32_t rank_count; /* that have any cost here */
    double direct;
    double indirect;
    double idle; /* of OpenMP workers, for serial code; it is no waiting, and in no other member */

    /* The rank with the largest part, its thread with the largest part of that, and the rank's. */
    int32_t rank;
    int32_t thread;
    double rank_direct;
    double rank_indirect;
} rf_root_cause;

#endif
