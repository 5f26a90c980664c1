#include "model/rank_schemas.h"

/* clang-format off */
const rf_schema rf_rank_schemas[RF_RANK_TABLE_COUNT] = {
    [RF_TABLE_GPU] = RF_SCHEMA("gpu", rf_gpu_breakdown,
        {RF_FIELD("rank", rf_gpu_breakdown, key.rank)},
        {RF_FIELD("span", rf_gpu_breakdown, span), .unit = "s"},
        {RF_FIELD("idle", rf_gpu_breakdown, idle), .unit = "s"},
        {RF_FIELD("compute", rf_gpu_breakdown, compute), .unit = "s"},
        {RF_FIELD("non_compute", rf_gpu_breakdown, non_compute), .unit = "s"},
        {RF_FIELD("communication", rf_gpu_breakdown, communication), .unit = "s"},
        {RF_FIELD("overlap", rf_gpu_breakdown, overlap), .unit = "s"},
        {RF_FIELD("starved", rf_gpu_breakdown, starved), .unit = "s"},
        {RF_FIELD("paused", rf_gpu_breakdown, paused), .unit = "s"},
    ),
    [RF_TABLE_LAUNCHES] = RF_SCHEMA("launches", rf_host_share,
        {RF_FIELD("rank", rf_host_share, key.rank)},
        {RF_FIELD("node", rf_host_share, key.node)},
        {RF_FIELD("count", rf_host_share, count)},
        {RF_FIELD("seconds", rf_host_share, seconds), .unit = "s"},
    ),
    [RF_TABLE_STARVATION] = RF_SCHEMA("starvation", rf_host_share,
        {RF_FIELD("rank", rf_host_share, key.rank)},
        {RF_FIELD("node", rf_host_share, key.node)},
        {RF_FIELD("seconds", rf_host_share, seconds), .unit = "s"},
    ),
    [RF_TABLE_STRAGGLERS] = RF_SCHEMA("stragglers", rf_straggler,
        {RF_FIELD("rank", rf_straggler, key.rank)},
        {RF_FIELD("matched", rf_straggler, matched)},
        {RF_FIELD("unmatched", rf_straggler, unmatched)},
        {RF_FIELD("last", rf_straggler, last)},
        {RF_FIELD("waited", rf_straggler, waited), .unit = "s"},
        {RF_FIELD("caused", rf_straggler, caused), .unit = "s"},
        {RF_FIELD("late", rf_straggler, late), .unit = "s"},
        {RF_FIELD("first_late", rf_straggler, first_late), .unit = "s"},
        {RF_FIELD("start", rf_straggler, start), .unit = "s"},
    ),
    [RF_TABLE_STEPS] = RF_SCHEMA("steps", rf_rank_step,
        {RF_FIELD("rank", rf_rank_step, key.rank)},
        {RF_FIELD("step", rf_rank_step, step)},
        {RF_FIELD("start", rf_rank_step, start), .unit = "s"},
        {RF_FIELD("seconds", rf_rank_step, seconds), .unit = "s"},
        {RF_FIELD("node", rf_rank_step, key.node)},
    ),
};
/* clang-format on */

rf_table rf_rank_schemas_table(const rf_rank_tables *tables, rf_rank_table table)
{
    rf_table result = rf_schema_create_table(&rf_rank_schemas[table]);
    size_t count = rf_rank_tables_count(tables, table);

    rf_table_reserve(&result, count);
    for (size_t row = 0; row < count; row++) {
        rf_schema_put(&rf_rank_schemas[table], rf_rank_tables_key(tables, table, row), &result);
    }
    return result;
}
