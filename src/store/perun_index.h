/* The index of one commit in a Perun store. */
#ifndef RF_STORE_PERUN_INDEX_H
#define RF_STORE_PERUN_INDEX_H

#include "store/index.h"

#define RF_PERUN_INDEX_MAGIC "pidx"

/* Fills an empty list with SHA-1 objects and no labels. False if no known layout fits. */
bool rf_perun_index_parse(rf_span bytes, rf_entries *entries);

#endif
