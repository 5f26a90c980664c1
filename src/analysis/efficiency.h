/* POP's efficiencies, which need no more than a flat profile. */
#ifndef RF_ANALYSIS_EFFICIENCY_H
#define RF_ANALYSIS_EFFICIENCY_H

#include "model/summary.h"
#include "parallel/comm.h"

/* The first threads of the ranks that are whole and have times. The same on every process. */
typedef struct {
    size_t count;
    size_t *locations;
    double *useful; /* seconds outside MPI */
    double runtime; /* the longest, without MPI_Init and MPI_Finalize */
    bool has_mpi;
} rf_workers;

/* Collective. The summary must have its census. */
rf_workers rf_workers_find(const rf_comm *comm, const rf_summary *summary);
void rf_workers_release(rf_workers *workers);

/* Collective. Each worker's exclusive seconds in a region. The caller frees them. */
double *rf_workers_time_in(const rf_comm *comm, const rf_summary *summary,
                           const rf_workers *workers, uint32_t region);

rf_efficiency rf_efficiency_of(const rf_workers *workers);

#endif
