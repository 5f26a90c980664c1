/* Why a run was slow. Like the statistics, this is a result that a summary stores. */
#ifndef RF_MODEL_DIAGNOSIS_H
#define RF_MODEL_DIAGNOSIS_H

#include "model/delays.h"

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

/* POP's efficiencies, without start-up and shut-down. What the run cannot tell is NaN. */
typedef struct {
    bool is_known; /* false without times, without MPI and OpenMP, or with too few samples */

    /* Over all masters and workers, from 0 to 1. */
    double load_balance;
    double communication;
    double parallel;

    /* Over the masters, for which all time outside MPI is useful. */
    double mpi_load_balance;
    double mpi_communication;
    double mpi_parallel;

    /* The first three divided by MPI's. A quotient can exceed 1. */
    double omp_load_balance;
    double omp_communication;
    double omp_parallel;

    /* From a replay of the trace with an ideal network. */
    double ideal_runtime;
    double mpi_serialisation;
    double mpi_transfer;

    /* In seconds. The means are over the threads, and add up to the run time. */
    double runtime;
    double useful_max;
    double useful_mean;
    double mpi_mean;
    double omp_barrier_mean;
    double omp_lock_mean;
    double omp_runtime_mean;
    double idle_mean;
    double unsampled_mean;

    uint64_t ranks;
    uint64_t threads;
    uint64_t samples; /* of useful work; 0 unless the run is sampled */
} rf_efficiency;

typedef struct {
    const char *kind;  /* borrowed; docs/findings.md lists them */
    char *text;        /* a sentence; it quotes names from the input, so escape it */
    double seconds;    /* of run time that could be gained */
    uint32_t region;   /* or RF_NONE */
    int32_t rank;      /* the most to blame, or -1 */
    bool is_predicted; /* by a replay of the trace; otherwise the seconds are an upper bound */
} rf_finding;

/* All zeros is an empty diagnosis. */
typedef struct {
    /* On every process. */
    rf_efficiency efficiency;
    double wait_seconds[RF_WAIT_KIND_COUNT]; /* sums over all locations */

    /* On the first process, each by descending seconds. */
    rf_wait_site *sites; /* of all kinds but the critical path */
    size_t site_count;
    rf_critical_node *critical;
    size_t critical_count;
    rf_root_cause *root_causes; /* by the waiting that they cause */
    size_t root_cause_count;
    rf_finding *findings;
    size_t finding_count;
} rf_diagnosis;

void rf_diagnosis_release(rf_diagnosis *diagnosis);

/* The sum of the kinds in which a location is idle. */
double rf_diagnosis_idle_seconds(const rf_diagnosis *diagnosis);

/* The waiting that these locations caused. For a whole run, that is all of it. */
double rf_diagnosis_caused_seconds(const rf_diagnosis *diagnosis);

/*
 * Whether more MPI time was left unexamined than waiting was found. A rank that comes late may
 * then have been held up itself, so chains of waits cannot be followed.
 */
bool rf_diagnosis_has_broken_chains(const rf_diagnosis *diagnosis);

#endif
