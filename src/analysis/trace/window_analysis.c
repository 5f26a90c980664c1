/*
 * Values come from the trace as `convert --time` cuts it. Waits cannot: a cut leaves ranks with
 * different numbers of collectives, and messages without an end. So they come from all events, of
 * which those outside the window are moved to its edges. Every partner is then the true one, and
 * every wait is as long as its part in the window.
 */
#include "analysis/trace/window_analysis.h"

#include "analysis/filter/filter.h"
#include "analysis/filter/stage.h"
#include "model/gpu_regions.h"

typedef struct {
    rf_stage stage;
    uint64_t start;
    uint64_t end;
    rf_event_counts event_counts; /* for the later stages too, since it lives as long as they do */
} clamp;

static void begin(rf_stage *stage, size_t location)
{
    (void)stage;
    (void)location;
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    clamp *self = state;

    for (const rf_event *event = events; event < events + count; event++) {
        rf_stage_hold(&self->stage, event)->time =
            RF_MIN(RF_MAX(event->time, self->start), self->end);
    }
    return rf_stage_pass(&self->stage, self->stage.held_count, error);
}

static void release(rf_stage *stage)
{
    (void)stage;
}

/* Collective. */
static bool analyze(const rf_context *context, rf_trace *trace, rf_wait_request request,
                    const rf_ranges *ranks, bool finds_waits, rf_profile *profile, rf_error *error)
{
    rf_trace_analysis *events = rf_trace_analysis_create(context, trace, request, ranks, profile);
    bool ok = rf_trace_analysis_settle_clocks(events, error) &&
              (!finds_waits || rf_trace_analysis_find_waits(events, error));

    rf_trace_analysis_finish(events, ok);
    return ok;
}

/* Both profiles hold the same locations, and are not unified. */
static void adopt_waits(rf_profile *profile, rf_profile *clamped)
{
    uint32_t *regions = rf_regions_import_all(&profile->regions, &clamped->regions);
    uint32_t *nodes = rf_allocate_ids(clamped->tree.count);
    rf_trace_stats *stats = &profile->trace_stats;

    for (size_t i = 0; i < clamped->tree.count; i++) {
        rf_node node = clamped->tree.nodes[i];
        uint32_t parent = node.parent == RF_NONE ? RF_NONE : nodes[node.parent];

        nodes[i] = rf_tree_child(&profile->tree, parent, regions[node.region]);
    }
    for (size_t i = 0; i < clamped->location_count; i++) {
        profile->locations[i].waits = clamped->locations[i].waits;
        clamped->locations[i].waits = (rf_waits){0};
        rf_waits_sort(&profile->locations[i].waits, nodes);
    }
    rf_rank_tables_renumber(&clamped->by_rank, nodes);
    rf_buffer_append(&profile->by_rank.rows[RF_TABLE_STEPS],
                     clamped->by_rank.rows[RF_TABLE_STEPS].data,
                     clamped->by_rank.rows[RF_TABLE_STEPS].length);

    /* Both have imported only the trace's regions, so their ids are the same. */
    clamped->trace_stats.sizes = stats->sizes;
    rf_trace_stats_release(stats);
    *stats = clamped->trace_stats;
    clamped->trace_stats = (rf_trace_stats){0};
    free(regions);
    free(nodes);
}

/* A step that the window cuts would look like a fast one. */
static void keep_whole_steps(const rf_trace *trace, rf_window window, rf_rank_tables *tables)
{
    rf_rank_step *steps = (rf_rank_step *)tables->rows[RF_TABLE_STEPS].data;
    double tick = 1 / (double)trace->ticks_per_second;
    size_t kept = 0;

    for (size_t i = 0; i < rf_rank_tables_count(tables, RF_TABLE_STEPS); i++) {
        if ((window.start <= 0 || steps[i].start > window.start + 1.5 * tick) &&
            steps[i].start + steps[i].seconds < window.end - tick / 2) {
            steps[kept++] = steps[i];
        }
    }
    tables->rows[RF_TABLE_STEPS].length = kept * sizeof *steps;
}

bool rf_window_analysis_run(const rf_context *context, rf_trace *trace, rf_window window,
                            rf_wait_request request, const rf_ranges *ranks, rf_profile *profile,
                            rf_error *error)
{
    rf_context silent = {context->comm, NULL}; /* the first reading gives all warnings */
    rf_wait_request as_is = {request.skips_waits, RF_CLOCKS_KEEP, request.options};

    /* The matching of process groups copes with a cut, and GPU time must come from one. */
    bool waits_in_cut = !request.skips_waits && rf_gpu_regions_hide_waits(&trace->regions);
    rf_profile scratch = {0};
    bool ok = analyze(context, trace, (rf_wait_request){.clocks = request.clocks}, NULL, false,
                      &scratch, error);
    rf_clock_facts clocks = scratch.trace_stats.clocks;
    clamp *edges = rf_allocate(1, sizeof *edges);

    rf_profile_release(&scratch);
    *edges = (clamp){{begin, take, NULL, release},
                     rf_filter_tick_at(trace, window.start),
                     rf_filter_tick_at(trace, window.end)};
    rf_stage_install(&edges->stage, trace, &edges->event_counts);
    rf_phase(context->log, "window");
    ok = ok && (request.skips_waits || waits_in_cut ||
                analyze(&silent, trace, as_is, ranks, true, &scratch, error));

    /* From here on the times pass as they are. */
    edges->start = 0;
    edges->end = UINT64_MAX;
    as_is.skips_waits = !waits_in_cut;
    rf_repair_trace(trace, false, false, &edges->event_counts);
    ok = ok && rf_filter_time(context->comm, trace, window, &edges->event_counts, error) &&
         analyze(&silent, trace, as_is, ranks, waits_in_cut, profile, error);
    if (ok && !waits_in_cut) {
        adopt_waits(profile, &scratch);
    }
    if (ok) {
        keep_whole_steps(trace, window, &profile->by_rank);
        profile->trace_stats.clocks = clocks;
    }
    rf_profile_release(&scratch);
    return ok;
}
