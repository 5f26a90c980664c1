/* Time that a location lost to another one, and its part of the critical path. */
#ifndef RF_MODEL_WAITS_H
#define RF_MODEL_WAITS_H

#include "base/buffer.h"

typedef enum {
    RF_WAIT_LATE_SENDER,
    RF_WAIT_LATE_RECEIVER,
    RF_WAIT_AT_BARRIER,
    RF_WAIT_AT_NXN,
    RF_WAIT_EARLY_REDUCE,
    RF_WAIT_EARLY_SCAN,
    RF_WAIT_LATE_BROADCAST,
    RF_WAIT_AT_FINALIZE,

    /* The rest must not be added to the above. */
    RF_WAIT_WRONG_ORDER, /* a part of the late senders */
    RF_WAIT_BARRIER_COMPLETION,
    RF_WAIT_NXN_COMPLETION,
    RF_WAIT_CRITICAL_PATH,
} rf_wait_kind;

enum { RF_WAIT_KIND_COUNT = RF_WAIT_CRITICAL_PATH + 1 };

static inline bool rf_wait_is_idle(rf_wait_kind kind)
{
    return kind <= RF_WAIT_AT_FINALIZE;
}

const char *rf_wait_kind_name(rf_wait_kind kind);  /* mpi_latesender */
const char *rf_wait_kind_label(rf_wait_kind kind); /* late sender */
bool rf_wait_kind_from_name(const char *name, rf_wait_kind *kind);

/* Who came late, and to which call. */
typedef struct {
    int32_t rank; /* -1 if there is no single cause */
    int32_t thread;
    uint32_t node; /* may be RF_NONE */
} rf_cause;

typedef struct {
    rf_wait_kind kind;
    uint32_t node;
    rf_cause cause;
    double seconds; /* as measured: overhead correction leaves waits alone */
} rf_wait;

/* For sums that must not depend on the order of their terms. */
uint64_t rf_wait_nanoseconds(const rf_wait *wait);

/* All zeros is an empty list. */
typedef struct {
    rf_wait *items;
    size_t count;
    size_t capacity;
} rf_waits;

void rf_waits_release(rf_waits *waits);
void rf_waits_add(rf_waits *waits, rf_wait wait);

/* Replaces each node n by new_nodes[n], unless that is NULL; sorts by kind, node and cause. */
void rf_waits_sort(rf_waits *waits, const uint32_t *new_nodes);

void rf_waits_pack(const rf_waits *waits, rf_buffer *out);
rf_waits rf_waits_unpack(rf_span *packed);

#endif
