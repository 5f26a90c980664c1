#include "analysis/filter/filter.h"

#include "analysis/filter/stage.h"
#include "analysis/replay/tasks.h"

/* These are the changes that a repair notes in the event counts. */
enum { REPAIRED, STEPPED_BACK, SPLIT_AT_SWITCH };

typedef struct {
    uint64_t entered;
    uint32_t region;
} frame;

typedef struct {
    rf_stage stage;
    bool may_step_back;
    bool keeps_task_stacks;
    size_t first_change;
    const rf_trace *trace;
    size_t location;
    rf_repair_log repairs;
    bool has_events;
    frame *stack; /* stack[0] is no region, entered at the location's first event */
    size_t depth;
    size_t stack_capacity;
    uint64_t time;
    rf_tasks tasks;
} repairer;

static void count_change(repairer *self, size_t change, uint64_t count)
{
    self->stage.event_counts->changes[self->first_change + change].count += count;
}

static void begin(rf_stage *stage, size_t location)
{
    repairer *self = (repairer *)stage;

    self->location = location;
    self->has_events = false;
    self->stack[0] = (frame){0, RF_NONE};
    self->depth = 0;
    self->time = 0;
    rf_tasks_release(&self->tasks);
}

/* Follows the events as long as they need no repairing, and returns how many those are. */
static size_t follow_sound_events(repairer *self, const rf_event *events, size_t count)
{
    rf_event_tally *tallies = self->stage.event_counts->kinds;
    frame *top = self->stack + self->depth;
    uint64_t time = self->time;
    uint64_t enters = 0;
    uint64_t leaves = 0;
    size_t done = 0;

    for (; done < count; done++) {
        const rf_event *event = &events[done];

        if (event->time < time && !self->may_step_back) {
            break;
        }
        if (event->kind == RF_EVENT_ENTER) {
            *++top = (frame){event->time, event->id};
            enters++;
        } else if (event->kind != RF_EVENT_LEAVE) {
            if (event->kind == RF_EVENT_TASK_SWITCH) {
                break;
            }
            rf_tasks_follow_teams(&self->tasks, event);
            tallies[event->kind].read++;
        } else if (event->id == top->region) {
            top--;
            leaves++;
        } else {
            break;
        }
        time = event->time;
    }
    tallies[RF_EVENT_ENTER].read += enters;
    tallies[RF_EVENT_LEAVE].read += leaves;
    self->depth = (size_t)(top - self->stack);
    self->time = time;
    return done;
}

static void close_calls_above(repairer *self, size_t depth, rf_repair reason)
{
    for (; self->depth > depth; self->depth--) {
        frame top = self->stack[self->depth];

        rf_stage_hold(&self->stage, &(rf_event){self->time, RF_EVENT_LEAVE, top.region});
        self->stage.event_counts->kinds[RF_EVENT_LEAVE].added++;
        rf_repair_log_add(&self->repairs, reason, top.region, top.entered, self->time);
    }
}

/* False if the region is not open. */
static bool bring_to_top(repairer *self, uint32_t region)
{
    size_t depth = self->depth;

    while (depth > 0 && self->stack[depth].region != region) {
        depth--;
    }
    if (depth > 0) {
        close_calls_above(self, depth, RF_CLOSED_BY_OUTER);
    }
    return depth > 0;
}

static void add_at_switch(repairer *self, rf_event_kind kind, uint32_t region)
{
    if (!self->keeps_task_stacks) {
        rf_stage_hold(&self->stage, &(rf_event){self->time, kind, region});
        self->stage.event_counts->kinds[kind].added++;
        if (kind == RF_EVENT_LEAVE) {
            count_change(self, SPLIT_AT_SWITCH, 1);
        }
    }
}

static void switch_task(repairer *self, const rf_event *event)
{
    rf_task_stack task = rf_tasks_suspend(&self->tasks, self->depth);

    for (size_t i = task.count; i-- > 0;) {
        task.regions[i] = self->stack[self->depth--].region;
        add_at_switch(self, RF_EVENT_LEAVE, task.regions[i]);
    }
    rf_stage_hold(&self->stage, event);
    self->stage.event_counts->kinds[event->kind].read++;
    task = rf_tasks_resume(&self->tasks, event, self->depth);
    RF_RESERVE(self->stack, self->stack_capacity, self->depth + 1 + task.count);
    for (size_t i = 0; i < task.count; i++) {
        self->stack[++self->depth] = (frame){self->time, task.regions[i]};
        add_at_switch(self, RF_EVENT_ENTER, task.regions[i]);
    }
}

static void repair(repairer *self, rf_event event)
{
    if (event.time < self->time && !self->may_step_back) {
        event.time = self->time;
        count_change(self, STEPPED_BACK, 1);
    }
    self->time = event.time;
    RF_RESERVE(self->stack, self->stack_capacity, self->depth + 2);
    if (event.kind == RF_EVENT_TASK_SWITCH) {
        switch_task(self, &event);
    } else if (event.kind != RF_EVENT_LEAVE || bring_to_top(self, event.id)) {
        follow_sound_events(self, rf_stage_hold(&self->stage, &event), 1);
    } else {
        self->stage.event_counts->kinds[RF_EVENT_LEAVE].read++;
        rf_stage_remove(&self->stage, RF_EVENT_LEAVE);
        rf_repair_log_add(&self->repairs, RF_IGNORED_LEAVES, event.id,
                          self->stack[self->depth].entered, event.time);
    }
}

/* Nearly all batches are sound, and pass without being copied. */
static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    repairer *self = state;
    rf_stage *stage = &self->stage;

    if (count > 0 && !self->has_events) {
        self->has_events = true;
        self->stack[0].entered = events[0].time;
    }
    RF_RESERVE(self->stack, self->stack_capacity, self->depth + 1 + count);
    size_t sound = follow_sound_events(self, events, count);

    if (sound > 0 && !stage->next.take(stage->next.state, events, sound, error)) {
        return false;
    }
    for (size_t i = sound; i < count; i++) {
        repair(self, events[i]);
    }
    return rf_stage_pass(stage, stage->held_count, error);
}

static void end(rf_stage *stage)
{
    repairer *self = (repairer *)stage;
    const rf_trace_location *location = &self->trace->locations[self->location];
    rf_repair_tally own[RF_REPAIR_COUNT] = {[RF_OVERLAPPED] = location->overlaps};
    uint64_t elapsed = self->time - RF_MIN(self->stack[0].entered, self->time);

    close_calls_above(self, 0, RF_CLOSED_AT_END);
    rf_repair_log_finish(&self->repairs, &self->trace->regions, location->rank, elapsed, own);
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        rf_repair_tally_add(&stage->event_counts->repairs[repair], own[repair]);
        count_change(self, REPAIRED, own[repair].count);
    }
}

static void release(rf_stage *stage)
{
    repairer *self = (repairer *)stage;

    rf_repair_log_release(&self->repairs);
    free(self->stack);
    rf_tasks_release(&self->tasks);
}

void rf_repair_trace(rf_trace *trace, bool may_step_back, bool keeps_task_stacks,
                     rf_event_counts *event_counts)
{
    repairer *self = rf_allocate(1, sizeof *self);

    *self = (repairer){
        {begin, take, end, release}, may_step_back, keeps_task_stacks, event_counts->change_count};
    RF_RESERVE(self->stack, self->stack_capacity, 1);
    rf_event_counts_note_change(event_counts, "calls repaired, as they did not nest", 0);
    event_counts->changes[self->first_change + REPAIRED].is_repair = true;
    rf_event_counts_note_change(event_counts, "events moved later, as their time stepped back", 0);
    rf_event_counts_note_change(event_counts, "calls split where their task was suspended", 0);
    rf_stage_install(&self->stage, trace, event_counts);
    self->trace = trace->source;
}
