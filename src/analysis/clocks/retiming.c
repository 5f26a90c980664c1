#include "analysis/clocks/retiming.h"

#include "base/memory.h"

enum { KNOT_PAGE_BITS = 9, KNOT_MEMORY = 8 << 20 };

typedef struct {
    rf_clock clock;
    rf_event_sink sink;
} retimed_sink;

uint64_t rf_retiming_decayed_offset(rf_knot knot, uint64_t time)
{
    /* Written so that decaying in two steps gives the same as in one. */
    uint64_t lost = time / RF_DECAY - knot.time / RF_DECAY;

    return knot.offset - RF_MIN(lost, knot.offset);
}

static void load_next(rf_retiming *retiming, struct rf_knot_cursor *cursor)
{
    cursor->next = cursor->index < cursor->end
                       ? *(const rf_knot *)rf_paged_get(&retiming->knots, cursor->index)
                       : (rf_knot){0, 0};
}

rf_clock rf_retiming_start_clock(rf_retiming *retiming, size_t location)
{
    rf_clock clock = {retiming, retiming->shifts ? retiming->shifts[location] : 0};

    for (size_t i = 0; i < retiming->repair_count; i++) {
        const uint64_t *first = &retiming->first_knots[i][location - retiming->own_first];

        clock.repairs[i] = (struct rf_knot_cursor){first[0], first[1]};
        load_next(retiming, &clock.repairs[i]);
    }
    return clock;
}

/* The ramp up to the next knot is steeper where a send before it could not be moved. */
static uint64_t offset_between(rf_knot previous, rf_knot next, uint64_t time)
{
    uint64_t decayed = rf_retiming_decayed_offset(previous, time);

    if (next.offset <= decayed || next.time <= previous.time) {
        return decayed;
    }
    uint64_t span = next.time - previous.time;
    uint64_t left = next.time - RF_MIN(time, next.time);
    uint64_t rise = next.offset - RF_MIN(previous.offset, next.offset);
    uint64_t drop = left / RF_RAMP;

    if (rise > span / RF_RAMP) {
        drop = (uint64_t)((long double)rise * ((long double)left / (long double)span));
    }
    return next.offset - RF_MIN(drop, next.offset - decayed);
}

static uint64_t repair(rf_retiming *retiming, struct rf_knot_cursor *cursor, uint64_t time,
                       bool is_anchor)
{
    cursor->now = RF_MAX(cursor->now, time);
    if (is_anchor && cursor->index < cursor->end) {
        cursor->previous = (rf_knot){cursor->now, cursor->next.offset};
        cursor->index++;
        load_next(retiming, cursor);
        time = cursor->now + cursor->previous.offset;
    } else {
        time = cursor->now + offset_between(cursor->previous, cursor->next, cursor->now);
    }
    cursor->corrected = RF_MAX(cursor->corrected, time);
    return cursor->corrected;
}

uint64_t rf_retiming_correct(rf_clock *clock, uint64_t time, bool is_anchor)
{
    time += clock->shift;
    for (size_t i = 0; i < clock->retiming->repair_count; i++) {
        time = repair(clock->retiming, &clock->repairs[i], time, is_anchor);
    }
    return time;
}

static bool take_batch(void *state, const rf_event *events, size_t count, rf_error *error)
{
    retimed_sink *self = state;
    rf_event retimed[RF_BATCH_EVENTS];

    for (size_t first = 0; first < count; first += RF_BATCH_EVENTS) {
        size_t length = RF_MIN(count - first, RF_BATCH_EVENTS);

        memcpy(retimed, events + first, length * sizeof *events);
        for (rf_event *event = retimed; event < retimed + length; event++) {
            event->time =
                rf_retiming_correct(&self->clock, event->time, rf_retiming_is_anchor(event->kind));
        }
        if (!self->sink.take(self->sink.state, retimed, length, error)) {
            return false;
        }
    }
    return rf_paged_check(&self->clock.retiming->knots, error);
}

static bool read_retimed(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    retimed_sink state = {rf_retiming_start_clock(trace->reader, location), sink};

    return rf_trace_read(trace->source, location, (rf_event_sink){take_batch, &state}, error);
}

static void close_retimed(void *state)
{
    rf_retiming *retiming = state;

    for (size_t i = 0; i < retiming->repair_count; i++) {
        free(retiming->first_knots[i]);
    }
    rf_paged_release(&retiming->knots);
    free(retiming->shifts);
    free(retiming);
}

rf_retiming *rf_retiming_of(const rf_trace *trace)
{
    return trace->read == read_retimed ? trace->reader : NULL;
}

rf_retiming *rf_retiming_wrap(rf_trace *trace)
{
    if (rf_retiming_of(trace)) {
        return trace->reader;
    }
    rf_retiming *retiming = rf_allocate(1, sizeof *retiming);

    *retiming = (rf_retiming){
        .own_first = trace->own_first,
        .own_count = trace->own_end - trace->own_first,
        .knots = rf_paged_create(sizeof(rf_knot), KNOT_PAGE_BITS, 0, KNOT_MEMORY),
    };
    rf_trace_wrap(trace, retiming, read_retimed, close_retimed);
    return retiming;
}
