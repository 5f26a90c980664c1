/* What a region's name says about its part in MPI. Tools disagree about everything else. */
#ifndef RF_ANALYSIS_MPI_CALLS_H
#define RF_ANALYSIS_MPI_CALLS_H

#include "model/regions.h"

typedef enum {
    RF_CALL_NOT_MPI,
    RF_CALL_OTHER_MPI,
    RF_CALL_INIT,
    RF_CALL_SEND, /* MPI_Send and MPI_Ssend, which may block until the receive is posted */
    RF_CALL_WAIT,
    RF_CALL_TEST,

    /* From here on: no member leaves before all have entered. */
    RF_CALL_BARRIER, /* also the one that TAU puts inside collectives */
    RF_CALL_NXN,
    RF_CALL_FINALIZE,
} rf_call_role;

rf_call_role rf_call_role_of(const rf_region *region);

#endif
