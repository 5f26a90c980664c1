#include "analysis/waits/bookkeeper.h"

#include "analysis/waits/ledger.h"
#include "base/memory.h"

/* A batch is listed if the one before it was cut this often. */
enum { MANY_CUTS = RF_BATCH_EVENTS / 128 };

void rf_bookkeeper_release(rf_bookkeeper *keeper)
{
    free(keeper->sums);
    free(keeper->used_slots);
    free(keeper->words);
    free(keeper->ends);
    *keeper = (rf_bookkeeper){0};
}

static void make_room_for_sums(rf_bookkeeper *self, size_t node_count)
{
    size_t old = self->slot_capacity;

    if (node_count + 2 > old) {
        self->slot_capacity = 2 * (node_count + 2);
        self->sums = rf_extend_zeroed(self->sums, old, self->slot_capacity, sizeof *self->sums);
        self->used_slots =
            rf_reallocate(self->used_slots, self->slot_capacity, sizeof *self->used_slots);
    }
}

/* A hot loop, without a branch to mispredict. */
static void sum_steps(rf_bookkeeper *self, size_t end)
{
    const rf_step *steps = self->steps->items;
    size_t first = self->summed_count;
    uint64_t now = first > 0 ? steps[first - 1].until : self->steps->start;
    uint64_t *sums = self->sums;
    uint32_t *next_used = self->used_slots + self->used_count;

    for (size_t i = first; i < end; i++) {
        uint32_t slot = steps[i].node + 1;
        uint64_t ticks = steps[i].until - now;

        *next_used = slot;
        next_used += (sums[slot] == 0) & (ticks > 0);
        sums[slot] += ticks;
        now += ticks;
    }
    self->used_count = (size_t)(next_used - self->used_slots);
    self->summed_count = end;
}

void rf_bookkeeper_flush(rf_bookkeeper *keeper)
{
    RF_RESERVE(keeper->words, keeper->word_capacity, RF_LONGEST_LINE * keeper->used_count);
    size_t length = 0;

    for (size_t i = 0; i < keeper->used_count; i++) {
        uint32_t slot = keeper->used_slots[i];
        rf_ledger_line line = {slot - 1, keeper->sums[slot]};

        length += rf_ledger_encode(keeper->words + length, line);
        keeper->sums[slot] = 0;
    }
    keeper->used_count = 0;
    rf_paged_append_all(keeper->ledger, keeper->words, length);
}

/* A hot loop. */
static void list_steps(rf_bookkeeper *self)
{
    const rf_step *steps = self->steps->items;
    size_t count = self->steps->count;
    uint32_t *words = RF_RESERVE(self->words, self->word_capacity, RF_LONGEST_LINE * count);
    uint32_t *ends = RF_RESERVE(self->ends, self->end_capacity, count);
    size_t length = 0;
    uint64_t now = self->steps->start;

    for (size_t i = 0; i < count; i++) {
        rf_step step = steps[i];

        length += rf_ledger_encode(words + length, (rf_ledger_line){step.node, step.until - now});
        ends[i] = (uint32_t)length;
        now = step.until;
    }
    self->list_start = self->ledger->count;
    rf_paged_append_all(self->ledger, words, length);
}

void rf_bookkeeper_open(rf_bookkeeper *keeper, const rf_steps *steps)
{
    keeper->steps = steps;
    keeper->summed_count = 0;
    keeper->is_listed = keeper->cut_count >= MANY_CUTS;
    keeper->cut_count = 0;
    if (keeper->is_listed) {
        rf_bookkeeper_flush(keeper);
        list_steps(keeper);
    } else {
        make_room_for_sums(keeper, steps->node_count);
    }
}

void rf_bookkeeper_close(rf_bookkeeper *keeper)
{
    if (!keeper->is_listed) {
        sum_steps(keeper, keeper->steps->count);
    }
    keeper->steps = NULL;
}

uint64_t rf_bookkeeper_cut(rf_bookkeeper *keeper, size_t step)
{
    keeper->cut_count++;
    if (keeper->is_listed) {
        return keeper->list_start + keeper->ends[step];
    }
    sum_steps(keeper, step + 1);
    rf_bookkeeper_flush(keeper);
    return keeper->ledger->count;
}
