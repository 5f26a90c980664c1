/* What every stage is handed: who works together, and where its words go. */
#ifndef RF_PARALLEL_CONTEXT_H
#define RF_PARALLEL_CONTEXT_H

#include "base/log.h"
#include "parallel/comm.h"

typedef struct {
    const rf_comm *comm;
    rf_log *log; /* NULL on all processes but the first, so that each thing is said once */
} rf_context;

#endif
