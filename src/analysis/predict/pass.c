#include "analysis/predict/pass.h"

#include "analysis/predict/propagate.h"
#include "base/memory.h"

#include <math.h>

static uint64_t span_of(const rf_location_index *index)
{
    return index->has_events ? index->last_time - index->first_time : 0;
}

/* Collective. A cut rank is shorter than it ran, and counts only if no rank is whole. */
static void find_runtimes(rf_pass *self, const rf_graph *graph, const rf_trace *trace,
                          const double *growths)
{
    size_t width = self->lanes.count;
    double longest[RF_MAX_LANES + 1] = {0};
    bool has_whole = false;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        has_whole |= trace->locations[i].kind == RF_LOCATION_MAIN && trace->locations[i].complete;
    }
    has_whole = rf_comm_any(graph->comm, has_whole);
    for (size_t i = trace->own_first, own = 0; i < trace->own_end; i++, own++) {
        const rf_trace_location *location = &trace->locations[i];
        uint64_t span = span_of(rf_graph_index_of(graph, i));
        double ticks = (double)(span - RF_MIN(self->segments.indexes[own].untimed_ticks, span));

        if (location->kind == RF_LOCATION_MAIN && (location->complete || !has_whole)) {
            for (size_t lane = 0; lane < width; lane++) {
                longest[lane] = fmax(longest[lane], ticks + growths[own * width + lane]);
            }
            longest[width] = fmax(longest[width], ticks);
        }
    }
    rf_comm_max_real(graph->comm, longest, width + 1);
    for (size_t lane = 0; lane < width; lane++) {
        self->predictions[lane].runtime = longest[width] / (double)trace->ticks_per_second;
        self->predictions[lane].predicted = longest[lane] / (double)trace->ticks_per_second;
    }
}

/* Collective. What a cut rank lacks of the longest rank's time is not modelled either. */
static double find_unmodelled_share(const rf_graph *graph, const rf_trace *trace,
                                    uint64_t cyclic_ticks)
{
    enum { UNMODELLED, ALL };
    uint64_t ticks[] = {graph->unmatched_ticks + cyclic_ticks, 0};
    int64_t longest = 0;

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        longest = RF_MAX(longest, (int64_t)RF_MIN(span_of(rf_graph_index_of(graph, i)), INT64_MAX));
    }
    rf_comm_max(graph->comm, &longest, 1);
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_trace_location *location = &trace->locations[i];
        uint64_t span = span_of(rf_graph_index_of(graph, i));
        uint64_t lost =
            location->complete ? 0 : (uint64_t)longest - RF_MIN(span, (uint64_t)longest);

        if (rf_location_kind_is_cpu(location->kind)) {
            ticks[UNMODELLED] += lost;
            ticks[ALL] += span + lost;
        }
    }
    rf_comm_sum(graph->comm, ticks, RF_COUNT_OF(ticks));
    return fmin((double)ticks[UNMODELLED] / (double)RF_MAX(ticks[ALL], 1), 1);
}

bool rf_pass_run(rf_pass *pass, rf_graph *graph, rf_trace *trace, rf_paged *shifts, rf_error *error)
{
    rf_propagation result = {0};
    bool ok = rf_segments_read(&pass->segments, &pass->lanes, graph, trace, error) &&
              rf_propagate(graph, &pass->segments, shifts, &result, error);

    if (ok) {
        double unmodelled = find_unmodelled_share(graph, trace, result.cyclic_ticks);

        find_runtimes(pass, graph, trace, result.growths);
        for (size_t lane = 0; lane < pass->lanes.count; lane++) {
            pass->predictions[lane].unmodelled = unmodelled;
        }
    }
    free(result.growths);
    return ok;
}

void rf_pass_release(rf_pass *pass)
{
    rf_segments_release(&pass->segments);
    rf_lanes_release(&pass->lanes);
}
