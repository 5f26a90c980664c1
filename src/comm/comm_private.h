/* Internals that only the files in comm/ may use. */
#ifndef RF_COMM_COMM_PRIVATE_H
#define RF_COMM_COMM_PRIVATE_H

#include "base/memory.h"
#include "comm/comm.h"

#include <mpi.h>

struct rf_comm {
    MPI_Comm mpi; /* MPI_COMM_NULL in a group made without MPI */
    size_t process;
    size_t size;
};

enum { TAG_SEND = 1, TAG_EXCHANGE, TAG_RELAY, TAG_TOKEN, TAG_ALARM };

/* Ranges that overlap may be forming at the same time. MPI promises tags up to 32767. */
enum { TAG_RANGE = 100, RANGE_TAGS = 32000 };

/* MPI counts are ints, so longer messages go in pieces. The tests make those small. */
#ifndef PIECE_BYTES
#define PIECE_BYTES (1 << 30)
#endif

static inline int piece_length(size_t done, size_t bytes)
{
    return (int)RF_MIN(PIECE_BYTES, bytes - done);
}

/* Frees what rf_comm_agree() keeps for a group. Call it before the group is destroyed. */
void rf_agree_forget(const rf_comm *comm);

#endif
