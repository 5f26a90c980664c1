#include "analysis/select/part.h"

#include "analysis/activity/threads.h"
#include "analysis/select/reshape.h"
#include "analysis/unify/redistribute.h"
#include "analysis/unify/unify_profile.h"
#include "base/memory.h"
#include "model/selection_record.h"

#include <math.h>

/* By own location. A thread without an event in a time window may be a worker that idles. */
static bool *mark_workers(const rf_profile *profile, bool has_window)
{
    rf_activities activities = rf_activities_of(profile);
    bool *marks = rf_allocate(profile->location_count, sizeof *marks);

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        marks[i] =
            rf_thread_of(&activities, profile, i, 0).role == RF_THREAD_WORKER ||
            (has_window && location->facts.kind == RF_LOCATION_THREAD && location->tree.count == 0);
    }
    rf_activities_release(&activities);
    return marks;
}

static void drop_messages(rf_profile *profile)
{
    rf_messages_release(&profile->messages);
    profile->has_messages = false;
    profile->trace_stats.sizes = (rf_message_sizes){0};
}

/* The GPU work that a region launched and the steps in it belong to it. Idle GPUs do not. */
static void keep_rows_with_paths(rf_rank_tables *tables)
{
    static const rf_rank_table by_path[] = {RF_TABLE_LAUNCHES, RF_TABLE_STEPS};
    rf_rank_tables kept = {0};

    for (size_t i = 0; i < RF_COUNT_OF(by_path); i++) {
        for (size_t row = 0; row < rf_rank_tables_count(tables, by_path[i]); row++) {
            const rf_rank_key *key = rf_rank_tables_key(tables, by_path[i], row);

            if (key->node != RF_NONE) {
                rf_rank_tables_add(&kept, by_path[i], key);
            }
        }
    }
    rf_rank_tables_release(tables);
    *tables = kept;
}

/* Messages, user events and samples are not recorded by call path. */
static void drop_all_without_paths(rf_profile *profile)
{
    drop_messages(profile);
    rf_table_release(&profile->samples);
    keep_rows_with_paths(&profile->by_rank);
    for (size_t i = 0; i < profile->location_count; i++) {
        profile->locations[i].counter_count = 0;
    }
}

/* Collective. Returns whether a worker was among those dropped. */
static bool drop_locations(const rf_comm *comm, rf_profile *profile, const rf_selection *selection,
                           const bool *is_worker)
{
    enum { WORKER, MAIN, CPU, FLAG_COUNT };
    bool drops_empty = selection->has_window || selection->under.count > 0;
    bool *keeps = rf_allocate(profile->location_count, sizeof *keeps);
    int64_t drops[FLAG_COUNT] = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        rf_location_kind kind = location->facts.kind;
        bool is_wanted = rf_selection_keeps_thread(selection, kind, location->facts.thread);

        keeps[i] =
            is_wanted && (!drops_empty || location->tree.count > 0 || location->counter_count > 0);
        drops[WORKER] |= !keeps[i] && is_worker[i];
        drops[MAIN] |= !is_wanted && kind == RF_LOCATION_MAIN;
        drops[CPU] |= !is_wanted && rf_location_kind_is_cpu(kind);
    }
    rf_comm_max(comm, drops, FLAG_COUNT);
    rf_redistribute_keep_locations(comm, profile, keeps);
    if (drops[MAIN]) {
        drop_messages(profile);
    }
    if (drops[CPU]) {
        rf_timeline_release(&profile->trace_stats.timeline);
    }
    free(keeps);
    return drops[WORKER];
}

static void set_times_to_totals(rf_profile *profile)
{
    bool has_time = rf_metrics_have_time(&profile->metrics);

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        location->facts.elapsed =
            has_time ? rf_location_total(location, &profile->regions, RF_EXCLUSIVE(0)) : NAN;
        location->facts.unattributed = has_time ? 0 : NAN;
    }
}

void rf_part_recount_overhead(const rf_comm *comm, rf_profile *profile)
{
    rf_overhead *overhead = &profile->overhead;
    rf_buffer amounts = {0};

    if (overhead->method <= RF_OVERHEAD_COMPENSATED) {
        return;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        if (location->flat.has_overhead) {
            rf_pack_real(&amounts, rf_location_total(location, &profile->regions,
                                                     RF_EXCLUSIVE_OVERHEAD(&location->flat)));
        }
    }
    rf_comm_allgather(comm, &amounts);
    *overhead = (rf_overhead){overhead->method, overhead->full, overhead->inside, 0, NAN, NAN};
    for (rf_span rest = rf_buffer_span(&amounts); rest.length > 0;) {
        overhead->removed += rf_unpack_real(&rest);
    }
    rf_buffer_release(&amounts);
}

unsigned rf_part_keep(const rf_comm *comm, rf_profile *profile, const rf_selection *selection,
                      const bool *roots)
{
    bool *is_worker = mark_workers(profile, selection->has_window);
    unsigned lacks = roots ? RF_LACKS_PATHS : 0;

    /* These tables are of whole ranks. */
    if (selection->has_threads) {
        rf_rank_tables_release(&profile->by_rank);
    }
    if (roots) {
        lacks |= rf_reshape_prune(profile, (rf_reshape_marks){roots}) ? 0 : RF_LACKS_ACTIVITIES;
        drop_all_without_paths(profile);
    }
    lacks |= drop_locations(comm, profile, selection, is_worker) ? RF_LACKS_WORKERS : 0;
    rf_unify_profile_tree(comm, profile);
    if (roots) {
        set_times_to_totals(profile);
    }
    if (roots || selection->has_threads) {
        rf_part_recount_overhead(comm, profile);
    }
    profile->is_clustered = false;
    free(is_worker);
    return lacks;
}
