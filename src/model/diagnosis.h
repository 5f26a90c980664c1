/* Why a run was slow. Like the statistics, this is computed anew whenever a run is loaded. */
#ifndef RF_MODEL_DIAGNOSIS_H
#define RF_MODEL_DIAGNOSIS_H

#include "model/waits.h"

/* One kind of wait on one call path, over all locations. */
typedef struct {
    rf_wait_kind kind;
    uint32_t node;
    double seconds;
    rf_cause cause; /* that has the largest part in it */
    double cause_seconds;
} rf_wait_site;

/* One call path of the critical path. Seconds are exclusive. */
typedef struct {
    uint32_t node;
    uint32_t present; /* on this many locations */
    double seconds;
    double mean;      /* of all locations, without their waiting */
    double imbalance; /* seconds - mean, or 0 */
} rf_critical_node;

/* POP's efficiencies, from 0 to 1, of each rank's first thread, without MPI_Init and MPI_Finalize.
 */
typedef struct {
    bool is_known; /* false for a run without time or without MPI calls */
    double load_balance;
    double communication;
    double parallel;
    double runtime; /* seconds, like the next two */
    double useful_mean;
    double useful_max;
} rf_efficiency;

typedef struct {
    const char
        *kind;  /* static: imbalance, slow_host, slow_rank, critical_path, wait, communication */
    char *text; /* a sentence; it quotes names from the input, so escape it */
    double seconds;  /* of run time that could be gained */
    uint32_t region; /* or RF_NONE */
    int32_t rank;    /* the most to blame, or -1 */
} rf_finding;

/* All zeros is an empty diagnosis. */
typedef struct {
    /* On every process. */
    rf_efficiency efficiency;
    double wait_seconds[RF_WAIT_KIND_COUNT]; /* sums over all locations */

    /* On the first process, each by falling seconds. */
    rf_wait_site *sites; /* of all kinds but the critical path */
    size_t site_count;
    rf_critical_node *critical;
    size_t critical_count;
    rf_finding *findings;
    size_t finding_count;
} rf_diagnosis;

void rf_diagnosis_release(rf_diagnosis *diagnosis);

/* The sum of the kinds in which a location is idle. */
double rf_diagnosis_idle_seconds(const rf_diagnosis *diagnosis);

#endif
