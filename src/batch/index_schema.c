#include "batch/index_schema.h"

#include "model/regions.h"

/* clang-format off */
const rf_schema rf_index_runs_schema = RF_SCHEMA("runs", rf_index_run_record,
    {RF_FIELD("name", rf_index_run_record, name)},
    {RF_FIELD("summary", rf_index_run_record, summary)},
    {RF_FIELD("ranks", rf_index_run_record, size.ranks), .is_derived = true},
    {RF_FIELD("locations", rf_index_run_record, size.locations), .is_derived = true},
    {RF_FIELD("elapsed", rf_index_run_record, size.elapsed), .unit = "s", .is_derived = true},
    {RF_FIELD("bytes", rf_index_run_record, size.bytes), .unit = "B", .is_derived = true},
    {RF_FIELD("complete", rf_index_run_record, size.complete), .is_derived = true},
);

const rf_schema rf_index_parameters_schema = RF_SCHEMA("parameters", rf_index_parameter_record,
    {RF_FIELD("run", rf_index_parameter_record, run)},
    {RF_FIELD("key", rf_index_parameter_record, setting.key)},
    {RF_FIELD("value", rf_index_parameter_record, setting.value)},
    {RF_FIELD("number", rf_index_parameter_record, number)},
);

const rf_schema rf_index_regions_schema = RF_SCHEMA("regions", rf_region,
    {RF_FIELD("name", rf_region, name)},
    {RF_FIELD("module", rf_region, module)},
    {RF_FIELD("group", rf_region, group)},
    {RF_FIELD("additive", rf_region, additive)},
);
/* clang-format on */
