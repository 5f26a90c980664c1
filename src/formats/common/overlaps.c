#include "formats/common/overlaps.h"

#include "base/memory.h"

/* A call is moved only if its enter and its leave are this many events from the overlap's end. */
enum { REACH = 64, WINDOW = RF_BATCH_EVENTS };

/* An overlap is small if it is under this part of the call, or as short as a GPU's clock errs. */
enum { SMALL_PARTS = 100 };
#define SMALL_SECONDS 1e-5

struct rf_overlap_filter {
    const rf_trace *trace;
    rf_event_sink next;
    uint64_t small_ticks;
    rf_repair_log log;

    rf_event events[WINDOW];
    size_t count;
    size_t checked; /* of the events */
};

rf_overlap_filter *rf_overlap_filter_create(const rf_trace *trace, rf_event_sink next)
{
    rf_overlap_filter *self = rf_allocate_zeroed(1, sizeof *self);

    self->trace = trace;
    self->next = next;
    self->small_ticks = rf_trace_ticks(trace, SMALL_SECONDS);
    return self;
}

/* The enter of the innermost call that is open before `place`, or NULL if it is out of reach. */
static rf_event *open_call(rf_overlap_filter *self, const rf_event *place)
{
    size_t end = (size_t)(place - self->events);
    size_t depth = 0;

    for (size_t i = end; i-- > 0 && end - i <= REACH;) {
        if (self->events[i].kind == RF_EVENT_ENTER && depth-- == 0) {
            return &self->events[i];
        }
        depth += self->events[i].kind == RF_EVENT_LEAVE;
    }
    return NULL;
}

/* The first leave of the region after `place`, or NULL if it is out of reach. */
static const rf_event *next_leave(const rf_overlap_filter *self, const rf_event *place,
                                  uint32_t region)
{
    const rf_event *end = self->events + self->count;

    for (const rf_event *event = place + 1; event < end && event - place <= REACH; event++) {
        if (event->kind == RF_EVENT_LEAVE && event->id == region) {
            return event;
        }
    }
    return NULL;
}

static bool is_small(const rf_overlap_filter *self, uint64_t overlap, uint64_t rest)
{
    return overlap <= self->small_ticks || overlap <= rest / SMALL_PARTS;
}

/* Whether the call that `enter` opens runs on past `leave`, which is that of an earlier call. */
static bool overlaps(rf_overlap_filter *self, const rf_event *enter, const rf_event *leave,
                     uint64_t *rest)
{
    const rf_event *own_leave = next_leave(self, leave, enter->id);

    if (!own_leave || enter->time > leave->time || own_leave->time < leave->time) {
        return false;
    }
    uint64_t overlap = leave->time - enter->time;

    *rest = own_leave->time - leave->time;
    /* Two launches of one kernel look like a recursion whose inner call is all but empty. */
    if (overlap > *rest || (enter->id == leave->id && !is_small(self, overlap, *rest))) {
        return false;
    }
    const rf_event *earlier = open_call(self, enter);

    while (earlier && earlier->id != leave->id && leave - earlier < REACH) {
        earlier = open_call(self, earlier);
    }
    return earlier && earlier->id == leave->id;
}

/* Puts the enters of the calls that overlap this leave's call after it, with what they own. */
static void check_leave(rf_overlap_filter *self, rf_event *leave)
{
    uint64_t rest;

    for (rf_event *enter;
         (enter = open_call(self, leave)) && overlaps(self, enter, leave, &rest);) {
        uint64_t time = leave->time;
        rf_event *first = enter;
        rf_event *end = enter + 1 + (enter[1].kind == RF_EVENT_GPU_START);

        rf_repair_log_add(&self->log, RF_OVERLAPPED, enter->id,
                          is_small(self, time - enter->time, rest) ? time : enter->time, time);
        while (first > self->events && enter - first < REACH &&
               first[-1].kind == RF_EVENT_COUNTER) {
            first--;
        }
        for (rf_event *last = end; last-- > first; leave--) {
            rf_event moved = *last;

            moved.time = time;
            memmove(last, last + 1, (size_t)(leave - last) * sizeof *last);
            *leave = moved;
        }
    }
}

static void check_until(rf_overlap_filter *self, size_t end)
{
    for (; self->checked < end; self->checked++) {
        if (self->events[self->checked].kind == RF_EVENT_LEAVE) {
            check_leave(self, &self->events[self->checked]);
        }
    }
}

/* Keeps the events that a later leave may look back at. */
static bool deliver_checked(rf_overlap_filter *self, rf_error *error)
{
    check_until(self, WINDOW - REACH);
    size_t done = self->checked - 2 * (size_t)REACH;
    bool ok = self->next.take(self->next.state, self->events, done, error);

    self->count -= done;
    self->checked -= done;
    memmove(self->events, self->events + done, self->count * sizeof *self->events);
    return ok;
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    rf_overlap_filter *self = state;

    for (size_t i = 0; i < count; i++) {
        if (self->count == WINDOW && !deliver_checked(self, error)) {
            return false;
        }
        self->events[self->count++] = events[i];
    }
    return true;
}

rf_event_sink rf_overlap_filter_sink(rf_overlap_filter *filter)
{
    return (rf_event_sink){take, filter};
}

bool rf_overlap_filter_finish(rf_overlap_filter *filter, bool is_wanted,
                              rf_trace_location *location, rf_error *error)
{
    rf_repair_tally totals[RF_REPAIR_COUNT] = {0};

    check_until(filter, filter->count);
    rf_repair_log_finish(&filter->log, &filter->trace->regions, location->rank, 0, totals);
    location->overlaps = totals[RF_OVERLAPPED];
    bool ok =
        is_wanted && (filter->count == 0 ||
                      filter->next.take(filter->next.state, filter->events, filter->count, error));

    free(filter);
    return ok;
}
