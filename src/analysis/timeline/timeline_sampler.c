/*
 * A row holds the innermost region at every 2^n-th tick. When time runs past its last sample, every
 * other one is dropped, so the result does not depend on when that happened, or on which process.
 * Samples are found by binary search, so their cost does not grow with the events.
 */
#include "analysis/timeline/timeline_sampler.h"

#include "analysis/timeline/timeline_rows.h"
#include "analysis/waits/tally.h"
#include "base/memory.h"

#include <math.h>

enum { SAMPLES_PER_STEP = 8 };

typedef struct {
    uint32_t *samples; /* NULL until its location has had time */
    unsigned bits;     /* the samples lie 2^bits ticks apart */
} sampled_row;

struct rf_timeline_sampler {
    const rf_trace *trace;
    rf_timeline_rows chosen;
    sampled_row rows[RF_RANK_TIMELINE_MAX_ROWS];
    size_t next_row; /* the first whose location is not yet past */
    size_t max_steps;
    uint64_t end; /* in ticks since the start, like all times here */
};

rf_timeline_sampler *rf_timeline_sampler_create(const rf_trace *trace, const rf_ranges *ranks)
{
    rf_timeline_sampler *self = rf_allocate_zeroed(1, sizeof *self);

    self->trace = trace;
    self->chosen = rf_timeline_rows_choose(trace, ranks);
    self->max_steps = RF_RANK_TIMELINE_MAX_STEPS;
    while (self->max_steps * self->chosen.count > RF_RANK_TIMELINE_MAX_CELLS) {
        self->max_steps /= 2;
    }
    return self;
}

void rf_timeline_sampler_destroy(rf_timeline_sampler *sampler)
{
    for (size_t i = 0; sampler && i < sampler->chosen.count; i++) {
        free(sampler->rows[i].samples);
    }
    free(sampler);
}

/* A damaged trace may hold any time, and the limit keeps all sums below from overflowing. */
static uint64_t since_start(const rf_timeline_sampler *self, uint64_t time)
{
    return RF_MIN(time - RF_MIN(time, self->trace->start_time), UINT64_C(1) << 62);
}

/* How many multiples of 2^bits lie before `time`. */
static uint64_t count_before(uint64_t time, unsigned bits)
{
    return (time + (UINT64_C(1) << bits) - 1) >> bits;
}

/* The fewest bits for which at most `count` multiples of 2^bits lie before `end`. */
static unsigned bits_to_fit(uint64_t end, size_t count)
{
    unsigned bits = 0;

    while (count_before(end, bits) > count) {
        bits++;
    }
    return bits;
}

static void cover(const rf_timeline_sampler *self, sampled_row *row, uint64_t end)
{
    size_t count = self->max_steps * SAMPLES_PER_STEP;

    if (!row->samples) {
        *row = (sampled_row){rf_allocate_ids(count), bits_to_fit(end, count)};
    }
    for (; count_before(end, row->bits) > count; row->bits++) {
        for (size_t i = 0; i < count; i++) {
            row->samples[i] = 2 * i < count ? row->samples[2 * i] : RF_NONE;
        }
    }
}

/* The first interval from `low` on that ends after `time`. There must be one. */
static size_t find_interval(const rf_intervals *intervals, size_t low, uint64_t time)
{
    for (size_t high = intervals->count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (intervals->items[middle].until > time) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void rf_timeline_sampler_take(rf_timeline_sampler *sampler, size_t location,
                              const rf_intervals *intervals)
{
    const rf_timeline_rows *chosen = &sampler->chosen;
    uint64_t end = since_start(sampler, intervals->items[intervals->count - 1].until);

    sampler->end = RF_MAX(sampler->end, end);
    while (sampler->next_row < chosen->count && chosen->locations[sampler->next_row] < location) {
        sampler->next_row++;
    }
    if (sampler->next_row == chosen->count || chosen->locations[sampler->next_row] != location) {
        return;
    }
    sampled_row *row = &sampler->rows[sampler->next_row];

    cover(sampler, row, end);
    uint64_t sample = count_before(since_start(sampler, intervals->start), row->bits);

    for (size_t at = 0; sample << row->bits < end;) {
        at = find_interval(intervals, at, sampler->trace->start_time + (sample << row->bits));
        rf_interval interval = intervals->items[at];
        uint64_t past = count_before(since_start(sampler, interval.until), row->bits);

        while (sample < past) {
            row->samples[sample++] = interval.region;
        }
    }
}

/* Of equally frequent ones, the earliest wins. */
static uint32_t most_frequent(const uint32_t *samples, size_t count)
{
    uint32_t best = RF_NONE;
    size_t most = 0;

    for (size_t i = 0; i + most < count; i++) {
        size_t equal = 0;

        for (size_t j = i; j < count; j++) {
            equal += samples[j] == samples[i];
        }
        best = equal > most ? samples[i] : best;
        most = RF_MAX(most, equal);
    }
    return best;
}

static void add_wait(const rf_timeline_sampler *self, const rf_call_wait *wait, unsigned step_bits,
                     uint64_t *ticks)
{
    const rf_comm_entry *entry = &wait->entry;

    /* The log does not say when a barrier waited between its tasks. */
    uint64_t unplaced = rf_comm_log_is_team_barrier(entry->kind) ? entry->idle_before : 0;
    uint64_t end = RF_MIN(since_start(self, entry->enter + wait->ticks - unplaced), self->end);

    for (uint64_t from = since_start(self, entry->enter); from < end;) {
        uint64_t step = from >> step_bits;
        uint64_t to = RF_MIN((step + 1) << step_bits, end);

        ticks[step] += to - from;
        from = to;
    }
}

/* Adds the ticks that the location waited in each step. */
static void add_waits(const rf_timeline_sampler *self, rf_comm_log *comm_log, size_t location,
                      unsigned step_bits, uint64_t *ticks)
{
    rf_call_wait wait = {0};

    for (uint32_t i = 0; i < rf_comm_log_index_of(comm_log, location)->entry_count; i++) {
        const rf_comm_entry *entry = rf_comm_log_entry(comm_log, location, i);

        if (entry->node != RF_NONE) {
            rf_tally_include(&wait, entry);
        }
        if (entry->flags & RF_ENDS_CALL && wait.ticks > 0) {
            add_wait(self, &wait, step_bits, ticks);
            wait.ticks = 0;
        }
    }
}

/* Appends the segments of an own row. */
static void pack_row(rf_timeline_sampler *self, size_t number, rf_comm_log *comm_log,
                     rf_buffer *out)
{
    const rf_trace_location *location = &self->trace->locations[self->chosen.locations[number]];
    sampled_row *row = &self->rows[number];
    unsigned step_bits = bits_to_fit(self->end, self->max_steps);
    uint64_t waited[RF_RANK_TIMELINE_MAX_STEPS] = {0};
    rf_timeline_segment open = {location->rank, location->thread};

    cover(self, row, self->end);
    add_waits(self, comm_log, self->chosen.locations[number], step_bits, waited);
    size_t per_step = (size_t)((UINT64_C(1) << step_bits) >> row->bits);

    for (size_t step = 0; step < count_before(self->end, step_bits); step++) {
        uint32_t region = most_frequent(row->samples + step * per_step, per_step);
        double share = fmin(ldexp((double)waited[step], -(int)step_bits), 1);
        int32_t waiting = (int32_t)lround(100 * share);

        if (step > 0 && (region != open.region || waiting != open.waiting)) {
            rf_buffer_append(out, &open, sizeof open);
            open.first_step = (int32_t)step;
            open.step_count = 0;
        }
        open.region = region;
        open.waiting = waiting;
        open.step_count++;
    }
    rf_buffer_append(out, &open, sizeof open);
}

rf_rank_timeline *rf_timeline_sampler_finish(rf_timeline_sampler *sampler, rf_comm_log *comm_log,
                                             const uint32_t *new_regions)
{
    int64_t end = (int64_t)sampler->end;
    rf_buffer packed = {0};
    rf_rank_timeline *timeline = NULL;

    rf_comm_max(comm_log->comm, &end, 1);
    sampler->end = (uint64_t)end;
    for (size_t i = 0; end > 0 && i < sampler->chosen.count; i++) {
        if (rf_comm_log_has(comm_log, sampler->chosen.locations[i])) {
            pack_row(sampler, i, comm_log, &packed);
        }
    }
    rf_comm_gather(comm_log->comm, &packed);
    if (packed.length > 0) {
        unsigned step_bits = bits_to_fit(sampler->end, sampler->max_steps);
        size_t count = packed.length / sizeof *timeline->segments;

        timeline = rf_allocate(1, sizeof *timeline);
        *timeline = (rf_rank_timeline){
            {ldexp(1, (int)step_bits) / (double)sampler->trace->ticks_per_second,
             (int32_t)count_before(sampler->end, step_bits)},
            rf_duplicate(packed.data, count, sizeof *timeline->segments),
            count,
        };
        rf_rank_timeline_renumber(timeline, new_regions);
    }
    rf_buffer_release(&packed);
    return timeline;
}
