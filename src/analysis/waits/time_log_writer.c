#include "analysis/waits/time_log_writer.h"

#include "analysis/waits/time_log.h"
#include "base/memory.h"

/* A batch is listed if the one before it was cut this often. */
enum { MANY_CUTS = RF_BATCH_EVENTS / 128 };

void rf_time_log_writer_release(rf_time_log_writer *writer)
{
    free(writer->sums);
    free(writer->used_slots);
    free(writer->words);
    free(writer->ends);
    *writer = (rf_time_log_writer){0};
}

static void make_room_for_sums(rf_time_log_writer *self, size_t node_count)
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
static void sum_steps(rf_time_log_writer *self, size_t end)
{
    const rf_interval *steps = self->steps->items;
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

void rf_time_log_writer_flush(rf_time_log_writer *writer)
{
    RF_RESERVE(writer->words, writer->word_capacity, RF_LONGEST_LINE * writer->used_count);
    size_t length = 0;

    for (size_t i = 0; i < writer->used_count; i++) {
        uint32_t slot = writer->used_slots[i];
        rf_time_log_line line = {slot - 1, writer->sums[slot]};

        length += rf_time_log_encode(writer->words + length, line);
        writer->sums[slot] = 0;
    }
    writer->used_count = 0;
    rf_paged_append_all(writer->time_log, writer->words, length);
}

/* A hot loop. */
static void list_steps(rf_time_log_writer *self)
{
    const rf_interval *steps = self->steps->items;
    size_t count = self->steps->count;
    uint32_t *words = RF_RESERVE(self->words, self->word_capacity, RF_LONGEST_LINE * count);
    uint32_t *ends = RF_RESERVE(self->ends, self->end_capacity, count);
    size_t length = 0;
    uint64_t now = self->steps->start;

    for (size_t i = 0; i < count; i++) {
        rf_interval step = steps[i];

        length +=
            rf_time_log_encode(words + length, (rf_time_log_line){step.node, step.until - now});
        ends[i] = (uint32_t)length;
        now = step.until;
    }
    self->list_start = self->time_log->count;
    rf_paged_append_all(self->time_log, words, length);
}

void rf_time_log_writer_open(rf_time_log_writer *writer, const rf_intervals *steps)
{
    writer->steps = steps;
    writer->summed_count = 0;
    writer->is_listed = writer->cut_count >= MANY_CUTS;
    writer->cut_count = 0;
    if (writer->is_listed) {
        rf_time_log_writer_flush(writer);
        list_steps(writer);
    } else {
        make_room_for_sums(writer, steps->node_count);
    }
}

void rf_time_log_writer_close(rf_time_log_writer *writer)
{
    if (!writer->is_listed) {
        sum_steps(writer, writer->steps->count);
    }
    writer->steps = NULL;
}

uint64_t rf_time_log_writer_cut(rf_time_log_writer *writer, size_t step)
{
    writer->cut_count++;
    if (writer->is_listed) {
        return writer->list_start + writer->ends[step];
    }
    sum_steps(writer, step + 1);
    rf_time_log_writer_flush(writer);
    return writer->time_log->count;
}
