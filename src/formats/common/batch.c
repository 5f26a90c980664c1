#include "formats/common/batch.h"

#include "base/stop.h"

enum { LOOK_BACK = 96 };

void rf_batch_start(rf_batch *batch, const rf_trace *trace, rf_event_sink sink, rf_error *error)
{
    batch->count = 0;
    batch->held_back = 0;
    batch->without_counts = RF_NONE;
    batch->sink = sink;
    batch->error = error;
    batch->ok = true;
    /* Totals sort before user events. */
    if (trace->counters.count > 0 && trace->counters.items[0].kind == RF_METRIC_TOTAL) {
        batch->held_back = LOOK_BACK;
    }
}

static void deliver(rf_batch *batch, size_t count)
{
    batch->ok = batch->ok && rf_stop_may_continue(batch->error) &&
                batch->sink.take(batch->sink.state, batch->events, count, batch->error);
    batch->count -= count;
    memmove(batch->events, batch->events + count, batch->count * sizeof(rf_event));
}

void rf_batch_make_room(rf_batch *batch)
{
    deliver(batch, batch->count - batch->held_back);
}

static bool has_reading_before(const rf_batch *batch, size_t position, uint32_t counter)
{
    while (position-- > 0 && batch->events[position].kind == RF_EVENT_COUNTER) {
        if (batch->events[position].id == counter) {
            return true;
        }
    }
    return false;
}

/* Where the last event, a counter, belongs. */
static size_t find_place(const rf_batch *batch, uint32_t counter, uint64_t time)
{
    size_t last = batch->count - 1;

    for (size_t position = last; position-- > 0 && last - position < LOOK_BACK;) {
        const rf_event *event = &batch->events[position];

        if (rf_event_is_enter_or_leave(event->kind) && event->id != batch->without_counts) {
            bool awaits_it = event->time == time && !has_reading_before(batch, position, counter);

            return awaits_it ? position : last;
        }
    }
    return last;
}

void rf_batch_add_counter(rf_batch *batch, uint32_t counter, uint64_t time, rf_reading reading)
{
    rf_event *added = rf_batch_add(batch, RF_EVENT_COUNTER, counter, time);

    added->reading = reading;
    rf_event copy = *added;
    rf_event *place = &batch->events[find_place(batch, counter, time)];

    memmove(place + 1, place, (size_t)(added - place) * sizeof *place);
    *place = copy;
}

bool rf_batch_finish(rf_batch *batch)
{
    if (batch->count > 0) {
        deliver(batch, batch->count);
    }
    return batch->ok;
}
