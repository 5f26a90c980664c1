/* A first job file for a new store, from what lies in its work tree. It builds and runs nothing. */
#ifndef RF_STORE_PROPOSAL_H
#define RF_STORE_PROPOSAL_H

#include "base/log.h"
#include "store/store.h"

/* Writes job.yml into the store unless there is one. */
bool rf_proposal_make(rf_log *log, const rf_store *store, rf_error *error);

#endif
