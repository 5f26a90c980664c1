/*
 * A bin is 2^n ticks wide. When time runs past the last one, neighbours are joined. Sums of whole
 * ticks are exact, so the result does not depend on when that happened, or on which process.
 */
#include "analysis/timeline.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

struct rf_binner {
    const rf_trace *trace;
    size_t width;    /* of a bin: column 0 is "no region", and column r + 1 is region r */
    uint64_t *ticks; /* by bin, then column */
    unsigned bits;
    uint64_t latest; /* like `now`, in ticks since the start */

    bool has_events;
    uint64_t now;
    uint32_t column;
};

rf_binner *rf_binner_create(const rf_trace *trace)
{
    rf_binner *binner = rf_allocate_zeroed(1, sizeof *binner);

    binner->trace = trace;
    binner->width = trace->regions.count + 1;
    binner->ticks = rf_allocate_zeroed(RF_TIMELINE_MOST_BINS * binner->width, sizeof(uint64_t));
    return binner;
}

void rf_binner_destroy(rf_binner *binner)
{
    if (binner) {
        free(binner->ticks);
        free(binner);
    }
}

void rf_binner_begin(rf_binner *binner)
{
    binner->has_events = false;
    binner->column = 0;
}

static uint64_t *bin_at(const rf_binner *self, uint64_t bin)
{
    return self->ticks + bin * self->width;
}

/* Cells that stay 0 are not written, so that they take no memory. */
static void double_width(rf_binner *self)
{
    for (uint64_t bin = 1; bin <= self->latest >> self->bits; bin++) {
        uint64_t *from = bin_at(self, bin);
        uint64_t *to = bin_at(self, bin / 2);

        for (size_t column = 0; column < self->width; column++) {
            if (from[column] > 0) {
                to[column] += from[column];
                from[column] = 0;
            }
        }
    }
    self->bits++;
}

static void cover(rf_binner *self, uint64_t time)
{
    while (time >> self->bits >= RF_TIMELINE_MOST_BINS) {
        double_width(self);
    }
    self->latest = RF_MAX(self->latest, time);
}

static uint64_t last_tick_of_bin(const rf_binner *self, uint64_t time)
{
    return time | ((UINT64_C(1) << self->bits) - 1);
}

static void cross_bins(rf_binner *self, uint32_t column, uint64_t from, uint64_t to)
{
    cover(self, to);
    while (from < to) {
        uint64_t end = RF_MIN(last_tick_of_bin(self, from), to - 1) + 1;

        bin_at(self, from >> self->bits)[column] += end - from;
        from = end;
    }
}

void rf_binner_take(rf_binner *binner, const rf_steps *steps)
{
    uint64_t start = binner->trace->start_time;

    /* Joining visits every region's cells, and is free while the bins are still empty. */
    cover(binner, RF_MAX(steps->events[steps->count - 1].time, start) - start);
    if (!binner->has_events) {
        binner->has_events = true;
        binner->now = RF_MAX(steps->events[0].time, start) - start;
        cover(binner, binner->now);
    }
    const rf_event *events = steps->events;
    const rf_frame *tops = steps->tops;
    uint64_t now = start + binner->now;
    uint64_t last_tick = start + last_tick_of_bin(binner, binner->now);
    uint64_t *bin = bin_at(binner, binner->now >> binner->bits);
    uint32_t column = binner->column;

    for (size_t i = 0, count = steps->count; i < count; i++) {
        uint64_t time = RF_MAX(events[i].time, now);

        if (time <= last_tick) {
            bin[column] += time - now;
        } else {
            cross_bins(binner, column, now - start, time - start);
            last_tick = start + last_tick_of_bin(binner, time - start);
            bin = bin_at(binner, (time - start) >> binner->bits);
        }
        now = time;
        column = tops[i].region + 1;
    }
    binner->now = now - start;
    binner->column = column;
    cover(binner, binner->now);
}

/* Collective. Returns the number of bins, which are then alike on all processes. */
static size_t agree_on_bins(const rf_comm *comm, rf_binner *self)
{
    int64_t half = (int64_t)(self->latest / 2); /* fits, whatever the input */

    rf_comm_max(comm, &half, 1);
    cover(self, 2 * (uint64_t)half + 1);
    return (size_t)(self->latest >> self->bits) + 1;
}

/* Collective. The regions that have time, the heaviest first. */
static uint32_t *rank_regions(const rf_comm *comm, const rf_binner *self, size_t bin_count,
                              size_t *count)
{
    size_t region_count = self->width - 1;
    uint64_t *totals = rf_allocate_zeroed(region_count, sizeof *totals);
    double *keys = rf_allocate(region_count, sizeof *keys);

    for (size_t bin = 0; bin < bin_count; bin++) {
        for (size_t region = 0; region < region_count; region++) {
            totals[region] += bin_at(self, bin)[region + 1];
        }
    }
    rf_comm_sum(comm, totals, region_count);
    *count = 0;
    for (size_t region = 0; region < region_count; region++) {
        keys[region] = (double)totals[region];
        *count += totals[region] > 0;
    }
    uint32_t *order = rf_sort_order_falling(keys, region_count);

    free(totals);
    free(keys);
    return order;
}

rf_timeline rf_binner_finish(const rf_comm *comm, rf_binner *binner, rf_regions *regions)
{
    double ticks_per_second = (double)binner->trace->ticks_per_second;
    size_t bin_count = agree_on_bins(comm, binner);
    size_t count = 0;
    uint32_t *order = rank_regions(comm, binner, bin_count, &count);
    size_t row_count = RF_MIN(count, RF_TIMELINE_MOST_REGIONS + 1);
    uint64_t *ticks = rf_allocate_zeroed(row_count * bin_count, sizeof *ticks);
    rf_timeline timeline = rf_timeline_create(ldexp(1, (int)binner->bits) / ticks_per_second,
                                              count > 0 ? bin_count : 0, row_count);

    for (size_t bin = 0; bin < bin_count; bin++) {
        for (size_t i = 0; i < count; i++) {
            ticks[RF_MIN(i, row_count - 1) * bin_count + bin] += bin_at(binner, bin)[order[i] + 1];
        }
    }
    rf_comm_sum(comm, ticks, row_count * bin_count);
    for (size_t i = 0; i < row_count * bin_count; i++) {
        timeline.seconds[i] = (double)ticks[i] / ticks_per_second;
    }
    for (size_t i = 0; i < RF_MIN(count, RF_TIMELINE_MOST_REGIONS); i++) {
        timeline.regions[i] = rf_regions_import(regions, &binner->trace->regions.items[order[i]]);
    }
    free(order);
    free(ticks);
    return timeline;
}
