/*
 * What every stage is given: the group of processes that work together, and the log for its
 * messages.
 */
#ifndef RF_COMM_CONTEXT_H
#define RF_COMM_CONTEXT_H

#include "base/log.h"
#include "comm/comm.h"

typedef struct {
    const rf_comm *comm;
    rf_log *log; /* NULL on all processes but the first, so that each thing is said once */
} rf_context;

#endif
