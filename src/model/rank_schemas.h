/* The columns under which a summary stores the tables of model/rank_tables.h. */
#ifndef RF_MODEL_RANK_SCHEMAS_H
#define RF_MODEL_RANK_SCHEMAS_H

#include "model/rank_tables.h"
#include "model/schema.h"

extern const rf_schema rf_rank_schemas[RF_RANK_TABLE_COUNT];

/* One of the tables under those columns. The caller releases it. */
rf_table rf_rank_schemas_table(const rf_rank_tables *tables, rf_rank_table table);

#endif
