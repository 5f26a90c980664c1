/* The plain tables of a batch's index, each with the struct that holds one of its rows. */
#ifndef RF_BATCH_INDEX_SCHEMA_H
#define RF_BATCH_INDEX_SCHEMA_H

#include "batch/index_row.h"
#include "model/metadata.h"
#include "model/schema.h"

typedef struct {
    const char *name;
    const char *summary;
    rf_run_size size;
} rf_index_run_record;

typedef struct {
    int64_t run;
    rf_setting setting;
    double number; /* the value as a number, or NaN */
} rf_index_parameter_record;

extern const rf_schema rf_index_runs_schema;
extern const rf_schema rf_index_parameters_schema;
extern const rf_schema rf_index_regions_schema; /* Its record is rf_region. */

#endif
