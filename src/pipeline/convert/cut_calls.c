#include "pipeline/convert/cuts.h"

#include "pipeline/convert/stage.h"

#include <fnmatch.h>

typedef struct {
    uint64_t entered;
    uint64_t position; /* of its enter among the location's kept events */
} open_call;

typedef struct {
    rf_stage stage;
    bool *keeps_region;
    bool drops_messages;
    uint64_t least_ticks;

    open_call *calls; /* of kept regions */
    size_t depth;
    size_t capacity;
    uint64_t passed; /* the position of the first held event */
} call_cutter;

static void begin(rf_stage *stage, size_t location)
{
    call_cutter *self = (call_cutter *)stage;

    (void)location;
    self->depth = 0;
    self->passed = 0;
}

/* The start of the counter readings that belong to an enter or leave at `index`. */
static size_t readings_before(const rf_stage *stage, size_t index, uint64_t time)
{
    while (index > 0 && stage->held[index - 1].kind == RF_EVENT_COUNTER &&
           stage->held[index - 1].time == time) {
        index--;
    }
    return index;
}

static void remove_held(rf_stage *stage, size_t first, size_t end)
{
    if (first == end) {
        return;
    }
    for (size_t i = first; i < end; i++) {
        rf_stage_remove(stage, stage->held[i].kind);
    }
    memmove(stage->held + first, stage->held + end, (stage->held_count - end) * sizeof(rf_event));
    stage->held_count -= end - first;
}

static void remove_with_readings(rf_stage *stage, const rf_event *event)
{
    remove_held(stage, readings_before(stage, stage->held_count, event->time), stage->held_count);
    rf_stage_remove(stage, event->kind);
}

static void enter(call_cutter *self, const rf_event *event)
{
    RF_RESERVE(self->calls, self->capacity, self->depth + 1);
    self->calls[self->depth++] = (open_call){event->time, self->passed + self->stage.held_count};
    rf_stage_hold(&self->stage, event);
}

static void leave(call_cutter *self, const rf_event *event)
{
    rf_stage *stage = &self->stage;
    open_call call = self->calls[--self->depth];

    if (event->time - call.entered >= self->least_ticks) {
        rf_stage_hold(stage, event);
        return;
    }
    size_t index = call.position - self->passed;

    remove_with_readings(stage, event);
    remove_held(stage, readings_before(stage, index, call.entered), index + 1);
}

/* How many held events can no longer prove to be part of a call that is removed. */
static size_t count_settled(const call_cutter *self, uint64_t now)
{
    size_t index = self->stage.held_count;
    uint64_t time = now;

    for (size_t depth = self->depth;
         depth > 0 && now - self->calls[depth - 1].entered < self->least_ticks; depth--) {
        index = self->calls[depth - 1].position - self->passed;
        time = self->calls[depth - 1].entered;
    }
    return readings_before(&self->stage, index, time);
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    call_cutter *self = state;

    for (const rf_event *event = events; event < events + count; event++) {
        if (event->kind <= RF_EVENT_LEAVE && !self->keeps_region[event->id]) {
            remove_with_readings(&self->stage, event);
        } else if (event->kind == RF_EVENT_ENTER) {
            enter(self, event);
        } else if (event->kind == RF_EVENT_LEAVE) {
            leave(self, event);
        } else if (self->drops_messages && rf_is_communication(event->kind)) {
            rf_stage_remove(&self->stage, event->kind);
        } else {
            rf_stage_hold(&self->stage, event);
        }
    }
    size_t settled = count > 0 ? count_settled(self, events[count - 1].time) : 0;

    self->passed += settled;
    return rf_stage_pass(&self->stage, settled, error);
}

static void release(rf_stage *stage)
{
    call_cutter *self = (call_cutter *)stage;

    free(self->keeps_region);
    free(self->calls);
}

/* A whole name fits as it is, since many hold brackets. TAU's MPI_Send() also fits MPI_Send. */
static bool fits(const char *pattern, const char *name)
{
    rf_span rest = rf_span_of(name);

    return (rf_span_skip(&rest, pattern) && (rest.length == 0 || *rest.start == '(')) ||
           fnmatch(pattern, name, 0) == 0;
}

static void mark_regions(const rf_regions *regions, rf_patterns patterns, bool value, bool *marks,
                         rf_log *log)
{
    for (size_t i = 0; i < patterns.count; i++) {
        bool fits_any = false;

        for (size_t region = 0; region < regions->count; region++) {
            if (fits(patterns.items[i], regions->items[region].name)) {
                marks[region] = value;
                fits_any = true;
            }
        }
        if (!fits_any) {
            rf_warn(log, "no region fits '%s'; a * stands for any text", patterns.items[i]);
        }
    }
}

void rf_cut_calls(rf_trace *trace, rf_call_filter filter, rf_account *account, rf_log *log)
{
    call_cutter *self = rf_allocate(1, sizeof *self);

    *self = (call_cutter){
        .stage = {begin, take, NULL, release},
        .keeps_region = rf_allocate(trace->regions.count, sizeof(bool)),
        .drops_messages = filter.drops_messages,
        .least_ticks = rf_trace_ticks(trace, filter.min_duration),
    };
    for (size_t region = 0; region < trace->regions.count; region++) {
        self->keeps_region[region] = filter.include.count == 0;
    }
    mark_regions(&trace->regions, filter.include, true, self->keeps_region, log);
    mark_regions(&trace->regions, filter.exclude, false, self->keeps_region, log);
    rf_stage_install(&self->stage, trace, account);
}
