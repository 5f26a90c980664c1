/* Classifies MPI calls by the region's name, which is the one thing that all tools agree on. */
#ifndef RF_ANALYSIS_MESSAGES_MPI_CALLS_H
#define RF_ANALYSIS_MESSAGES_MPI_CALLS_H

#include "model/regions.h"

typedef enum {
    RF_CALL_NOT_MPI,
    RF_CALL_OTHER_MPI, /* it does not wait for other ranks, as far as is known */
    RF_CALL_INIT,
    RF_CALL_SEND, /* MPI_Send and MPI_Ssend, which may block until the receive is posted */
    RF_CALL_WAIT,
    RF_CALL_TEST,  /* it polls: MPI_Test*, MPI_Iprobe and the like */
    RF_CALL_PROBE, /* MPI_Probe and MPI_Mprobe */
    RF_CALL_WIN_POST,
    RF_CALL_WIN_START,
    RF_CALL_WIN_COMPLETE,
    RF_CALL_WIN_WAIT,
    RF_CALL_BLOCKING, /* any other that may wait for a rank, or starts a collective */

    /* From here on: no member leaves before all have entered. */
    RF_CALL_BARRIER, /* also the one that TAU puts inside collectives */
    RF_CALL_NXN,
    RF_CALL_ALLTOALLV, /* also MPI_Alltoallw; those without data for each other may leave sooner */
    RF_CALL_FINALIZE,
} rf_call_role;

rf_call_role rf_mpi_calls_role_of(const rf_region *region);

/* Whether a call needs records, or else nobody knows how long it waited. Start-up is left out. */
static inline bool rf_mpi_calls_may_wait(rf_call_role role)
{
    return role != RF_CALL_NOT_MPI && role != RF_CALL_OTHER_MPI && role != RF_CALL_INIT &&
           role != RF_CALL_TEST && role != RF_CALL_WIN_POST;
}

/* Whether it is MPI_Ssend or MPI_Issend, whose message is sent only once its receive is posted. */
bool rf_mpi_calls_sends_synchronously(const rf_region *region);

#endif
