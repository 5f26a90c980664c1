#include "analysis/gpu/gpu_tables.h"

#include "analysis/gpu/device_time.h"
#include "analysis/gpu/group_waits.h"
#include "analysis/select/patterns.h"

bool rf_gpu_tables_check_options(const rf_regions *regions, const rf_metadata *options,
                                 rf_error *error)
{
    for (size_t i = 0; options && i < options->count; i++) {
        rf_setting option = options->items[i];
        bool is_pattern = strcmp(option.key, RF_STEP_OPTION) == 0 ||
                          strcmp(option.key, RF_COLLECTIVE_OPTION) == 0;

        if (is_pattern && !rf_patterns_fit_any((rf_patterns){&option.value, 1}, regions)) {
            return rf_fail(error,
                           "--%s: no region fits '%s'; a * stands for any text, and 'rankfold show "
                           "--view flat' lists the regions",
                           option.key, option.value);
        }
    }
    return true;
}

/* A rank's steps are those of the first of its locations that has any. */
static void add_steps(rf_gpu_log *log, rf_partition rank, rf_rank_tables *tables)
{
    rf_partition steps = rf_gpu_log_find(log, RF_LIST_STEPS, rank);
    uint32_t location = RF_NONE;

    for (size_t i = steps.first; i < steps.end; i++) {
        const rf_gpu_period *step = rf_paged_get(&log->lists[RF_LIST_STEPS], i);
        rf_rank_step row = {{log->trace->locations[rank.first].rank, step->place.node},
                            (int64_t)step->number,
                            rf_trace_seconds(log->trace, step->start),
                            rf_gpu_log_seconds(log, step->end - step->start)};

        location = RF_MIN(location, step->place.location);
        if (step->place.location == location) {
            rf_rank_tables_add(tables, RF_TABLE_STEPS, &row);
        }
    }
}

bool rf_gpu_tables_make(rf_gpu_log *log, const rf_group_match *match, const rf_node_ids *nodes,
                        rf_location *locations, rf_rank_tables *tables, rf_error *error)
{
    rf_rank_tables own = {0};
    bool ok = true;

    for (rf_partition rank = {0}; ok && rf_gpu_log_next_rank(log, &rank);) {
        ok = rf_device_time_add(log, rank, &own, error);
        add_steps(log, rank, &own);
    }
    rf_group_waits_add(log, match, nodes, locations, &own);
    rf_rank_tables_renumber(&own, nodes->shared);
    for (size_t table = 0; table < RF_RANK_TABLE_COUNT; table++) {
        rf_comm_gather(log->comm, &own.rows[table]);
    }
    rf_rank_tables_renumber(&own, nodes->own);
    for (size_t table = 0; table < RF_RANK_TABLE_COUNT; table++) {
        rf_buffer_append(&tables->rows[table], own.rows[table].data, own.rows[table].length);
    }
    rf_rank_tables_release(&own);
    return ok && rf_gpu_log_check(log, error);
}
