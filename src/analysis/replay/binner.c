/*
 * A bin is 2^n ticks wide. When time runs past the last one, neighbours are joined. Sums of whole
 * ticks are exact, so the result does not depend on when that happened, or on which process.
 *
 * Joining visits the cells of every region. So while the steps take less memory than those cells,
 * they are only listed, and a short run of very many regions never needs the cells.
 */
#include "analysis/replay/binner.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* The time since the step before it belongs to `column`. */
typedef struct {
    uint64_t until;
    uint32_t column;
} step;

struct rf_binner {
    const rf_trace *trace;
    size_t width;    /* of a bin: column 0 is "no region", and column r + 1 is region r */
    uint64_t *ticks; /* by bin, then column; NULL while the steps are listed */
    step *list;
    size_t list_count;
    size_t list_capacity;
    unsigned bits;
    uint64_t latest; /* in ticks since the start, like all times here */
};

rf_binner *rf_binner_create(const rf_trace *trace)
{
    rf_binner *binner = rf_allocate_zeroed(1, sizeof *binner);

    binner->trace = trace;
    binner->width = trace->regions.count + 1;
    return binner;
}

void rf_binner_destroy(rf_binner *binner)
{
    if (binner) {
        free(binner->ticks);
        free(binner->list);
        free(binner);
    }
}

static uint64_t since_start(const rf_binner *self, uint64_t time)
{
    return time - RF_MIN(time, self->trace->start_time);
}

static uint64_t *bin_at(const rf_binner *self, uint64_t bin)
{
    return self->ticks + bin * self->width;
}

/* Cells that stay 0 are not written, so that they take no memory. */
static void double_width(rf_binner *self)
{
    for (uint64_t bin = 1; self->ticks && bin <= self->latest >> self->bits; bin++) {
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
    while (time >> self->bits >= RF_TIMELINE_MAX_BINS) {
        double_width(self);
    }
    self->latest = RF_MAX(self->latest, time);
}

static uint64_t last_tick_of_bin(const rf_binner *self, uint64_t time)
{
    return time | ((UINT64_C(1) << self->bits) - 1);
}

/* Adds an interval to the cells of one region, which lie `stride` apart. */
static void distribution(const rf_binner *self, uint64_t from, uint64_t to, uint64_t *cells,
                         size_t stride)
{
    while (from < to) {
        uint64_t end = RF_MIN(last_tick_of_bin(self, from), to - 1) + 1;

        cells[(from >> self->bits) * stride] += end - from;
        from = end;
    }
}

static size_t max_listed(const rf_binner *self)
{
    return RF_TIMELINE_MAX_BINS * self->width * sizeof *self->ticks / sizeof(step);
}

static void add_to_list(rf_binner *self, const rf_intervals *steps)
{
    RF_RESERVE(self->list, self->list_capacity, self->list_count + 1 + steps->count);
    step *next = self->list + self->list_count;

    /* The step before may be another location's. */
    *next++ = (step){since_start(self, steps->start), 0};
    for (size_t i = 0; i < steps->count; i++) {
        *next++ = (step){since_start(self, steps->items[i].until), steps->items[i].region + 1};
    }
    self->list_count = (size_t)(next - self->list);
}

static void move_list_to_cells(rf_binner *self)
{
    self->ticks = rf_allocate_zeroed(RF_TIMELINE_MAX_BINS * self->width, sizeof *self->ticks);
    for (size_t i = 1; i < self->list_count; i++) {
        distribution(self, self->list[i - 1].until, self->list[i].until,
                     self->ticks + self->list[i].column, self->width);
    }
    free(self->list);
    self->list = NULL;
    self->list_count = 0;
}

/* The hot loop. */
static void add_to_cells(rf_binner *self, const rf_intervals *steps)
{
    uint64_t start = self->trace->start_time;
    uint64_t now = since_start(self, steps->start);
    uint64_t last_tick = last_tick_of_bin(self, now);
    uint64_t *bin = bin_at(self, now >> self->bits);
    const rf_interval *end = steps->items + steps->count;

    for (const rf_interval *next = steps->items; next < end; next++) {
        uint64_t time = RF_MAX(next->until, start) - start;
        uint32_t column = next->region + 1;

        if (time <= last_tick) {
            bin[column] += time - now;
        } else {
            distribution(self, now, time, self->ticks + column, self->width);
            last_tick = last_tick_of_bin(self, time);
            bin = bin_at(self, time >> self->bits);
        }
        now = time;
    }
}

void rf_binner_take(rf_binner *binner, const rf_intervals *steps)
{
    cover(binner, since_start(binner, steps->items[steps->count - 1].until));
    if (!binner->ticks && binner->list_count + steps->count > max_listed(binner)) {
        move_list_to_cells(binner);
    }
    if (binner->ticks) {
        add_to_cells(binner, steps);
    } else {
        add_to_list(binner, steps);
    }
}

void rf_binner_foresee(rf_binner *binner, double done, double total)
{
    if ((double)binner->list_count * total > (double)max_listed(binner) * done) {
        move_list_to_cells(binner);
    }
}

/* Collective. Returns the number of bins, which are then alike on all processes. */
static size_t agree_on_bins(const rf_comm *comm, rf_binner *self)
{
    int64_t half = (int64_t)(self->latest / 2); /* fits, whatever the input */

    rf_comm_max(comm, &half, 1);
    cover(self, 2 * (uint64_t)half + 1);
    return (size_t)(self->latest >> self->bits) + 1;
}

/* By column. Column 0 means nothing. */
static uint64_t *sum_columns(const rf_binner *self, size_t bin_count)
{
    uint64_t *totals = rf_allocate_zeroed(self->width, sizeof *totals);

    for (size_t i = 1; i < self->list_count; i++) {
        totals[self->list[i].column] += self->list[i].until - self->list[i - 1].until;
    }
    for (size_t bin = 0; self->ticks && bin < bin_count; bin++) {
        for (size_t column = 1; column < self->width; column++) {
            totals[column] += bin_at(self, bin)[column];
        }
    }
    return totals;
}

/* Collective. The regions that get a row, the heaviest first. `count` tells how many have time. */
static uint32_t *rank_regions(const rf_comm *comm, const rf_binner *self, size_t bin_count,
                              size_t *count)
{
    size_t region_count = self->width - 1;
    uint64_t *totals = sum_columns(self, bin_count);
    double *keys = rf_allocate(region_count, sizeof *keys);

    rf_comm_sum(comm, totals + 1, region_count);
    *count = 0;
    for (size_t region = 0; region < region_count; region++) {
        keys[region] = (double)totals[region + 1];
        *count += totals[region + 1] > 0;
    }
    uint32_t *order = rf_sort_order_highest(keys, region_count, RF_TIMELINE_MAX_REGIONS);

    free(totals);
    free(keys);
    return order;
}

enum { OTHERS = RF_TIMELINE_MAX_REGIONS, NO_REGION, ROW_COUNT };

static size_t count_named_rows(const rf_binner *self)
{
    return RF_MIN(self->width - 1, OTHERS);
}

static void add_list_to_rows(const rf_binner *self, const uint32_t *order, size_t bin_count,
                             uint64_t *ticks)
{
    uint8_t *rows = memset(rf_allocate(self->width, sizeof *rows), OTHERS, self->width);

    rows[0] = NO_REGION;
    for (size_t row = 0; row < count_named_rows(self); row++) {
        rows[order[row] + 1] = (uint8_t)row;
    }
    for (size_t i = 1; i < self->list_count; i++) {
        distribution(self, self->list[i - 1].until, self->list[i].until,
                     ticks + rows[self->list[i].column] * bin_count, 1);
    }
    free(rows);
}

static void add_cells_to_rows(const rf_binner *self, const uint32_t *order, size_t bin_count,
                              uint64_t *ticks)
{
    for (size_t bin = 0; bin < bin_count; bin++) {
        const uint64_t *cells = bin_at(self, bin);
        uint64_t rest = 0;

        for (size_t column = 1; column < self->width; column++) {
            rest += cells[column];
        }
        for (size_t row = 0; row < count_named_rows(self); row++) {
            ticks[row * bin_count + bin] = cells[order[row] + 1];
            rest -= cells[order[row] + 1];
        }
        ticks[OTHERS * bin_count + bin] = rest;
    }
}

/* By row, then bin. The regions of `order` have a row each, and the rest share the next. */
static uint64_t *sum_rows(const rf_binner *self, const uint32_t *order, size_t bin_count)
{
    uint64_t *ticks = rf_allocate_zeroed(ROW_COUNT * bin_count, sizeof *ticks);

    if (self->ticks) {
        add_cells_to_rows(self, order, bin_count, ticks);
    } else {
        add_list_to_rows(self, order, bin_count, ticks);
    }
    return ticks;
}

rf_timeline rf_binner_finish(const rf_comm *comm, rf_binner *binner, const uint32_t *new_regions)
{
    double ticks_per_second = (double)binner->trace->ticks_per_second;
    size_t bin_count = agree_on_bins(comm, binner);
    size_t count = 0;
    uint32_t *order = rank_regions(comm, binner, bin_count, &count);
    size_t row_count = RF_MIN(count, RF_TIMELINE_MAX_REGIONS + 1);
    uint64_t *ticks = sum_rows(binner, order, bin_count);
    rf_timeline timeline = rf_timeline_create(ldexp(1, (int)binner->bits) / ticks_per_second,
                                              count > 0 ? bin_count : 0, row_count);

    rf_comm_sum(comm, ticks, row_count * bin_count);
    for (size_t i = 0; i < row_count * bin_count; i++) {
        timeline.seconds[i] = (double)ticks[i] / ticks_per_second;
    }
    for (size_t i = 0; i < RF_MIN(count, RF_TIMELINE_MAX_REGIONS); i++) {
        timeline.regions[i] = new_regions[order[i]];
    }
    free(order);
    free(ticks);
    return timeline;
}
