#include "analysis/select/moves.h"

#include "base/memory.h"

#include <math.h>

/* The aggregates of one entry lie as its cells do, and the overhead is one more sum. */
typedef struct {
    const rf_aggregation *aggregations;
    size_t metric_count;
    size_t pair_count;
} layout;

static rf_aggregation aggregation_of(layout cells, size_t metric)
{
    return metric < cells.metric_count ? cells.aggregations[metric] : RF_AGGREGATION_SUM;
}

static void add_cell(rf_aggregate *to, rf_aggregation aggregation, double calls, double value)
{
    if (!isnan(value) && !rf_location_lacks_reading(aggregation, calls, value)) {
        rf_aggregate_add(to, aggregation, value);
    }
}

static void add_calls(rf_move move, const double *from, rf_aggregate *to)
{
    double child_calls = move.is_folded ? 0 : from[RF_CHILD_CALLS];

    if (move.kind == RF_MOVE_WHOLE) {
        rf_aggregate_add(&to[RF_CALLS], RF_AGGREGATION_SUM, from[RF_CALLS]);
        to[RF_CHILD_CALLS].value += child_calls;
    } else if (move.kind == RF_MOVE_TO_CALLER) {
        to[RF_CHILD_CALLS].value += child_calls - from[RF_CALLS];
    }
}

/* Ratios of different regions do not combine. A fold has its own: that of the whole call. */
static void add_entry(layout cells, rf_move move, const double *from, rf_aggregate *to)
{
    add_calls(move, from, to);
    for (size_t metric = 0; metric < cells.pair_count; metric++) {
        rf_aggregation aggregation = aggregation_of(cells, metric);
        double inclusive = from[RF_INCLUSIVE(metric)];
        double exclusive = from[RF_EXCLUSIVE(metric)];
        rf_aggregate *own = &to[RF_EXCLUSIVE(metric)];

        if (move.kind == RF_MOVE_WHOLE) {
            add_cell(&to[RF_INCLUSIVE(metric)], aggregation, from[RF_CALLS], inclusive);
        }
        if (aggregation != RF_AGGREGATION_RATIO) {
            add_cell(own, aggregation, from[RF_CALLS], exclusive);
        } else if (move.kind == RF_MOVE_WHOLE) {
            add_cell(own, aggregation, from[RF_CALLS], move.is_folded ? inclusive : exclusive);
        } else if (move.kind == RF_MOVE_TO_CALLER) {
            own->value = NAN;
        }
    }
}

/* A target without a row of its own is all that it was given. */
static void store_entry(layout cells, const rf_aggregate *from, double *to)
{
    bool has_own_row = from[RF_CALLS].count > 0;

    to[RF_CALLS] = from[RF_CALLS].value;
    to[RF_CHILD_CALLS] = has_own_row ? fmax(from[RF_CHILD_CALLS].value, 0) : 0;
    for (size_t metric = 0; metric < cells.pair_count; metric++) {
        rf_aggregation aggregation = aggregation_of(cells, metric);
        rf_aggregate exclusive = from[RF_EXCLUSIVE(metric)];
        rf_aggregate inclusive = has_own_row ? from[RF_INCLUSIVE(metric)] : exclusive;

        to[RF_INCLUSIVE(metric)] =
            inclusive.count > 0 ? rf_aggregate_value(inclusive, aggregation) : NAN;
        to[RF_EXCLUSIVE(metric)] =
            exclusive.count > 0 ? rf_aggregate_value(exclusive, aggregation) : NAN;
    }
}

void rf_moves_apply_to_values(const rf_move *moves, const rf_aggregation *aggregations,
                              rf_values *values)
{
    layout cells = {aggregations, values->metric_count,
                    values->metric_count + values->has_overhead};
    size_t width = rf_values_width(values);
    rf_values moved = {.metric_count = values->metric_count, .has_overhead = values->has_overhead};
    rf_aggregate *aggregates = rf_allocate_zeroed(values->count, width * sizeof *aggregates);
    rf_map entries = {0};

    for (size_t entry = 0; entry < values->count; entry++) {
        rf_move move = moves[values->index[entry]];

        if (move.target == RF_NONE) {
            continue;
        }
        uint32_t place = rf_map_number(&entries, move.target);

        if (place == moved.count) {
            rf_values_add(&moved, move.target);
        }
        add_entry(cells, move, rf_values_cells(values, entry), aggregates + place * width);
    }
    for (size_t entry = 0; entry < moved.count; entry++) {
        store_entry(cells, aggregates + entry * width, rf_values_cells(&moved, entry));
    }
    rf_values_release(values);
    *values = moved;
    rf_map_release(&entries);
    free(aggregates);
}

static bool have_same_site_and_cause(const rf_wait *a, const rf_wait *b)
{
    return a->kind == b->kind && a->node == b->node && a->cause.rank == b->cause.rank &&
           a->cause.thread == b->cause.thread && a->cause.node == b->cause.node;
}

static void join_wait(rf_wait *wait, const rf_wait *other)
{
    wait->seconds += other->seconds;
    if (other->longest_seconds > wait->longest_seconds) {
        wait->longest_seconds = other->longest_seconds;
        wait->longest_start = other->longest_start;
    }
}

void rf_moves_apply_to_waits(const rf_move *moves, rf_waits *waits)
{
    size_t kept = 0;

    for (size_t i = 0; i < waits->count; i++) {
        rf_wait wait = waits->items[i];

        wait.node = moves[wait.node].target;
        wait.cause.node = wait.cause.node == RF_NONE ? RF_NONE : moves[wait.cause.node].target;
        if (wait.node != RF_NONE) {
            waits->items[kept++] = wait;
        }
    }
    waits->count = kept;
    rf_waits_sort(waits, NULL);
    kept = 0;
    for (size_t i = 0; i < waits->count; i++) {
        if (kept > 0 && have_same_site_and_cause(&waits->items[kept - 1], &waits->items[i])) {
            join_wait(&waits->items[kept - 1], &waits->items[i]);
        } else {
            waits->items[kept++] = waits->items[i];
        }
    }
    waits->count = kept;
}

void rf_moves_apply_to_timeline(const uint32_t *new_regions, rf_timeline *timeline)
{
    size_t kept = 0;

    if (timeline->region_count == 0) {
        rf_timeline_release(timeline); /* for the sake of its rows of GPU streams */
        return;
    }
    for (size_t i = 0; i < timeline->region_count; i++) {
        uint32_t *region = &timeline->regions[i];

        *region = *region == RF_NONE ? RF_NONE : new_regions[*region];
        kept += *region != RF_NONE;
    }
    rf_timeline moved = rf_timeline_create(timeline->bin_seconds, timeline->bin_count,
                                           kept + (kept < timeline->region_count));

    for (size_t i = 0, next = 0; i < timeline->region_count; i++) {
        size_t position = timeline->regions[i] == RF_NONE ? kept : next++;

        moved.regions[position] = timeline->regions[i];
        for (size_t bin = 0; bin < timeline->bin_count; bin++) {
            rf_timeline_row(&moved, position)[bin] += rf_timeline_row(timeline, i)[bin];
        }
    }
    rf_timeline_release(timeline);
    *timeline = moved;
}
