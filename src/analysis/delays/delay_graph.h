/*
 * What the passes of the delay analysis share. Each wait has a record on the location that waited,
 * and a charge on the one that caused it.
 */
#ifndef RF_ANALYSIS_DELAYS_DELAY_GRAPH_H
#define RF_ANALYSIS_DELAYS_DELAY_GRAPH_H

#include "analysis/delays/paged_lists.h"
#include "analysis/waits/comm_log.h"
#include "analysis/waits/node_ids.h"
#include "base/memory.h"
#include "model/delays.h"

/* With whom a wait synchronises, which decides where its intervals start. */
typedef enum {
    RF_SCOPE_MESSAGE, /* with its cause alone; so is the next */
    RF_SCOPE_ROOTED,  /* in a collective that has a root */
    RF_SCOPE_GROUP,
    RF_SCOPE_TEAM,
    RF_SCOPE_LOCK, /* with nobody */
} rf_delay_scope;

typedef struct {
    uint64_t ticks;
    uint64_t end; /* never falls within a location */
    union {
        uint64_t other_leave; /* of the causing call, until the intervals are known */
        uint64_t profile;     /* of the waiter's interval */
    };
    uint32_t index; /* of the last entry of its call */
    uint32_t node;
    uint32_t causer; /* a location, or RF_NONE */
    uint32_t charge; /* among the causer's */

    /* Of the charges whose intervals have this as their last wait: those not yet settled. */
    uint32_t open_charges;
    uint32_t rate_changes; /* the first of a list, plus one; or 0 */
    uint8_t family;
    uint8_t scope;
    bool is_serial; /* the rank's workers were idle meanwhile */
} rf_delay_wait;

typedef struct {
    union {
        struct { /* until the intervals are known */
            uint64_t end;
            uint64_t other_leave;
            uint32_t waiter;
            uint32_t index; /* of the causing entry */
        };
        struct { /* of the causer's interval */
            uint64_t profile;
            uint64_t waited; /* ticks */
            uint32_t first_wait;
            uint32_t end_wait;
        };
    };
    union {
        uint32_t next; /* for the same entry, until the intervals are known */
        uint32_t node; /* of the causing call */
    };
    uint8_t scope;
} rf_delay_charge;

enum { RF_DELAY_KIND_COUNT = RF_WAIT_UNATTRIBUTED + 1 - RF_WAIT_FIRST_DELAY };

/* One location's costs in whole nanoseconds, which add up to the same in any order. */
typedef struct {
    rf_map rows;                                /* by node */
    uint64_t *nanoseconds[RF_DELAY_KIND_COUNT]; /* by row; NULL until the kind has a cost */
    size_t capacity;
} rf_delay_costs;

typedef struct {
    rf_comm_log *comm_log;
    const rf_trace *trace;
    const rf_node_ids *nodes;
    uint32_t *worker_counts; /* as rf_thread_waits_count_workers() gives them */
    double nanoseconds_per_tick;

    /* By own location, counted from the first. */
    rf_paged_lists waits;   /* in order */
    rf_paged_lists charges; /* by the end of their waits */
    rf_delay_costs *costs;

    /* Each is its number of words, and then lines as in the time log, with shared nodes. */
    rf_paged profiles;
} rf_delay_graph;

/* Collective. Fills in the waits and charges as far as the communication log tells them. */
bool rf_delay_links_find(rf_delay_graph *graph, rf_error *error);

/* Collective. Gives waits and charges their profiles, and charges idle threads to serial code. */
void rf_delay_intervals_find(rf_delay_graph *graph);

/* Collective. Charges each wait to its causer, from the last to the first. */
bool rf_delay_propagation_run(rf_delay_graph *graph, rf_error *error);

/* Collective. False if a scratch file has failed, or the user asks to stop. */
bool rf_delay_graph_agree(const rf_delay_graph *graph, rf_error *error);

/* The node's row, new or not. */
uint32_t rf_delay_graph_cost_row(rf_delay_costs *costs, uint32_t node);

/* It is valid until a row is added. */
static inline uint64_t *rf_delay_graph_cost_column(rf_delay_costs *costs, rf_wait_kind kind)
{
    uint64_t **column = &costs->nanoseconds[kind - RF_WAIT_FIRST_DELAY];

    if (!*column) {
        *column = rf_allocate_zeroed(costs->capacity, sizeof **column);
    }
    return *column;
}

static inline uint64_t rf_delay_graph_round(double nanoseconds)
{
    return (uint64_t)(int64_t)RF_MIN(nanoseconds + 0.5, 0x1p62);
}

static inline void rf_delay_graph_add_cost(rf_delay_costs *costs, uint32_t row, rf_wait_kind kind,
                                           double nanoseconds)
{
    rf_delay_graph_cost_column(costs, kind)[row] += rf_delay_graph_round(nanoseconds);
}

#endif
