/* For the files of this folder alone. */
#ifndef RF_PARALLEL_COMM_PRIVATE_H
#define RF_PARALLEL_COMM_PRIVATE_H

#include "parallel/comm.h"

#include <mpi.h>

struct rf_comm {
    MPI_Comm mpi; /* MPI_COMM_NULL in a group made without MPI */
    size_t process;
    size_t size;
};

#endif
