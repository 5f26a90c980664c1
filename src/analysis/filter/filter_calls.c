#include "analysis/filter/filter.h"

#include "analysis/filter/stage.h"

typedef struct {
    uint64_t entered;
    uint64_t position; /* of its enter among the location's kept events */
} open_call;

typedef struct {
    rf_stage stage;

    /* By region. Each may be NULL. */
    bool *roots;
    bool *folded;
    bool *dropped;
    size_t open_roots;
    size_t open_folds;

    bool drops_messages;
    uint64_t min_ticks;

    open_call *calls; /* of kept regions */
    size_t depth;
    size_t capacity;
    bool has_dropped_call; /* at the latest enter */
    uint64_t passed;       /* the position of the first held event */
} call_cutter;

static void begin(rf_stage *stage, size_t location)
{
    call_cutter *self = (call_cutter *)stage;

    (void)location;
    self->depth = 0;
    self->open_roots = 0;
    self->open_folds = 0;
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

    if (event->time - call.entered >= self->min_ticks) {
        rf_stage_hold(stage, event);
        return;
    }
    size_t index = call.position - self->passed;
    size_t end = index + 1;

    remove_with_readings(stage, event);
    while (end < stage->held_count && rf_event_is(stage->held[end].kind, RF_TRAIT_DESCRIBES_CALL)) {
        end++;
    }
    remove_held(stage, readings_before(stage, index, call.entered), end);
}

/* Follows an enter or a leave, and tells whether its call is selected. */
static bool follow(call_cutter *self, const rf_event *event)
{
    bool is_enter = event->kind == RF_EVENT_ENTER;
    bool is_root = self->roots && self->roots[event->id];
    bool is_inside = !self->roots || is_root || self->open_roots > 0;
    bool is_fold = is_inside && self->folded && self->folded[event->id];

    if (!is_enter) {
        self->open_roots -= is_root;
        self->open_folds -= is_fold;
    }
    bool is_kept =
        is_inside && self->open_folds == 0 && !(self->dropped && self->dropped[event->id]);

    if (is_enter) {
        self->open_roots += is_root;
        self->open_folds += is_fold;
    }
    return is_kept;
}

/* How many held events can no longer prove to be part of a call that is removed. */
static size_t count_settled(const call_cutter *self, uint64_t now)
{
    size_t index = self->stage.held_count;
    uint64_t time = now;

    for (size_t depth = self->depth;
         depth > 0 && now - self->calls[depth - 1].entered < self->min_ticks; depth--) {
        index = self->calls[depth - 1].position - self->passed;
        time = self->calls[depth - 1].entered;
    }
    return readings_before(&self->stage, index, time);
}

/* For events other than enters and leaves. */
static bool is_dropped(const call_cutter *self, rf_event_kind kind)
{
    bool is_communication =
        rf_event_is(kind, RF_TRAIT_COMMUNICATION) || kind == RF_EVENT_GROUP_COLLECTIVE;

    return (self->drops_messages && is_communication) ||
           (self->has_dropped_call && rf_event_is(kind, RF_TRAIT_DESCRIBES_CALL));
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    call_cutter *self = state;

    for (const rf_event *event = events; event < events + count; event++) {
        if (rf_event_is_enter_or_leave(event->kind) && !follow(self, event)) {
            self->has_dropped_call = true;
            remove_with_readings(&self->stage, event);
        } else if (event->kind == RF_EVENT_ENTER) {
            self->has_dropped_call = false;
            enter(self, event);
        } else if (event->kind == RF_EVENT_LEAVE) {
            leave(self, event);
        } else if (is_dropped(self, event->kind)) {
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

    free(self->roots);
    free(self->folded);
    free(self->dropped);
    free(self->calls);
}

void rf_filter_calls(rf_trace *trace, rf_call_filter filter, rf_event_counts *event_counts,
                     rf_log *log)
{
    const rf_selection *selection = filter.selection;
    call_cutter *self = rf_allocate(1, sizeof *self);

    *self = (call_cutter){
        .stage = {begin, take, NULL, release},
        .drops_messages = filter.drops_messages,
        .min_ticks = rf_trace_ticks(trace, filter.min_duration),
    };
    self->roots = rf_patterns_mark(selection->under, &trace->regions, log);
    self->folded = rf_patterns_mark(selection->fold, &trace->regions, log);
    self->dropped =
        rf_patterns_mark_dropped(selection->include, selection->exclude, &trace->regions, log);
    rf_stage_install(&self->stage, trace, event_counts);
}
