/* Time that a location lost to another one, and its part of the critical path. */
#ifndef RF_MODEL_WAITS_H
#define RF_MODEL_WAITS_H

#include "base/buffer.h"

/* The groups of waits that delay costs tell apart. */
typedef enum {
    RF_DELAY_LATE_SENDER,
    RF_DELAY_LATE_RECEIVER,
    RF_DELAY_BARRIER,
    RF_DELAY_NXN,
    RF_DELAY_ONE_TO_ALL,
    RF_DELAY_ALL_TO_ONE,
    RF_DELAY_SCAN,
    RF_DELAY_FINALIZE,
    RF_DELAY_ALLTOALLV,
    RF_DELAY_NONBLOCKING,
    RF_DELAY_RMA,
    RF_DELAY_OMP_BARRIER,
    RF_DELAY_OMP_LOCK,
    RF_DELAY_OMP_IDLE,
} rf_delay_family;

enum { RF_DELAY_FAMILY_COUNT = RF_DELAY_OMP_IDLE + 1 };

/* Summaries store kinds by name. Their order sorts rows and means nothing else: ask for traits. */
typedef enum {
    RF_WAIT_LATE_SENDER,
    RF_WAIT_LATE_RECEIVER,
    RF_WAIT_AT_BARRIER,
    RF_WAIT_AT_NXN,
    RF_WAIT_EARLY_REDUCE,
    RF_WAIT_EARLY_SCAN,
    RF_WAIT_LATE_BROADCAST,
    RF_WAIT_AT_FINALIZE,
    RF_WAIT_AT_ALLTOALLV,
    RF_WAIT_NONBLOCKING,

    RF_WAIT_RMA_CREATE,
    RF_WAIT_RMA_FENCE,
    RF_WAIT_RMA_FREE,
    RF_WAIT_RMA_LATE_POST,
    RF_WAIT_RMA_TRANSFER_LATE_POST,
    RF_WAIT_RMA_EARLY_WAIT,
    RF_WAIT_RMA_LOCK,
    RF_WAIT_RMA_TRANSFER_LOCK,

    RF_WAIT_OMP_EXPLICIT_BARRIER,
    RF_WAIT_OMP_IMPLICIT_BARRIER,
    RF_WAIT_OMP_CRITICAL,
    RF_WAIT_OMP_LOCK,

    RF_WAIT_GPU_COLLECTIVE,

    RF_WAIT_WRONG_ORDER,       /* a part of the late senders */
    RF_WAIT_RMA_LATE_COMPLETE, /* a part of the early waits */
    RF_WAIT_GUESSED,           /* the part of the waits in collectives whose members are guessed */
    RF_WAIT_BARRIER_COMPLETION,
    RF_WAIT_NXN_COMPLETION,
    RF_WAIT_OMP_MANAGEMENT,
    RF_WAIT_OMP_FORK, /* a part of the management */
    RF_WAIT_OMP_IDLE_THREADS,

    RF_WAIT_NO_RECORDS,
    RF_WAIT_UNKNOWN_RECORDS,
    RF_WAIT_UNMATCHED,
    RF_WAIT_INCOMPLETE,

    RF_WAIT_CRITICAL_PATH,

    /* Delay costs: two kinds for each family, which delays.h gives, and what is left over. */
    RF_WAIT_FIRST_DELAY,
    RF_WAIT_UNATTRIBUTED = RF_WAIT_FIRST_DELAY + 2 * RF_DELAY_FAMILY_COUNT,
} rf_wait_kind;

enum { RF_WAIT_KIND_COUNT = RF_WAIT_UNATTRIBUTED + 1 };

typedef enum {
    RF_BETWEEN_RANKS = 1 << 0,   /* a CPU waits for another rank */
    RF_BETWEEN_THREADS = 1 << 1, /* a CPU waits for another thread of its rank */
    RF_BETWEEN_GPUS = 1 << 2,    /* a GPU waits for another rank's; never added to CPU time */
    RF_IN_MESSAGE = 1 << 3,      /* it has one sender and one receiver */
    RF_IS_ADDITIVE = 1 << 4,     /* it is CPU time that no other additive kind holds */
    RF_IS_UNEXAMINED = 1 << 5,   /* it is MPI time of which nobody knows how much was waiting */
    RF_IS_DELAY = 1 << 6,        /* it is what others lost because of this location and node */
} rf_wait_trait;

/* Whether the kind has any of the traits, which are joined with `|`. */
bool rf_wait_is(rf_wait_kind kind, unsigned traits);

/* These kinds add up to the time for which CPUs waited. */
static inline bool rf_wait_is_idle(rf_wait_kind kind)
{
    return rf_wait_is(kind, RF_BETWEEN_RANKS | RF_BETWEEN_THREADS);
}

const char *rf_wait_kind_name(rf_wait_kind kind);  /* mpi_latesender */
const char *rf_wait_kind_label(rf_wait_kind kind); /* late sender */
bool rf_wait_kind_from_name(const char *name, rf_wait_kind *kind);

/* Adds up those of the seconds, which are by kind, whose kind has any of the traits. */
double rf_wait_sum(const double seconds[RF_WAIT_KIND_COUNT], unsigned traits);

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
    double seconds;

    /* The longest single wait among them, and when it began. Both are 0 if that is not known. */
    double longest_seconds;
    double longest_start;
} rf_wait;

/* Returns the wait as an integer, for sums that must not depend on the order of their terms. */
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
