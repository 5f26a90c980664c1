#include "analysis/predict/class_stack.h"

#include "base/memory.h"

static const rf_class_frame outside = {RF_NONE, 0, 0, UINT16_MAX};

rf_class_stack rf_class_stack_create(const rf_lanes *lanes, rf_fork_paths *forks)
{
    rf_class_stack stack = {lanes, .forks = forks};

    rf_class_stack_reserve(&stack, 0);
    stack.frames[0] = outside;
    return stack;
}

void rf_class_stack_release(rf_class_stack *stack)
{
    free(stack->frames);
    rf_tasks_release(&stack->tasks);
}

void rf_class_stack_reserve(rf_class_stack *stack, size_t events)
{
    stack->batch_count = events;
    RF_RESERVE(stack->frames, stack->capacity, stack->depth + 1 + events);
}

/* As in the replay, it closes the nearest call of its region and all that are inside that. */
static void leave_out_of_order(rf_class_stack *self, uint32_t region)
{
    for (size_t depth = self->depth; depth > 0; depth--) {
        if (self->frames[depth].region == region) {
            self->depth = depth - 1;
            return;
        }
    }
}

static void switch_task(rf_class_stack *self, const rf_event *event)
{
    rf_task_stack task = rf_tasks_suspend(&self->tasks, self->depth);

    for (size_t i = task.count; i-- > 0;) {
        task.regions[i] = self->frames[self->depth--].region;
    }
    task = rf_tasks_resume(&self->tasks, event, self->depth);
    RF_RESERVE(self->frames, self->capacity, self->depth + 1 + task.count + self->batch_count);
    for (size_t i = 0; i < task.count; i++, self->depth++) {
        self->frames[self->depth + 1] =
            rf_class_stack_callee(self->lanes, self->frames[self->depth], task.regions[i]);
    }
}

/* A worker is in the calls of the thread that forked it, but has no part in their own time. */
static void follow_fork(rf_class_stack *self, const rf_event *event)
{
    rf_fork_path path = rf_fork_paths_follow(self->forks, event);
    rf_class_frame frame = outside;

    for (size_t i = 0; i < path.count; i++) {
        frame = rf_class_stack_callee(self->lanes, frame, path.regions[i]);
    }
    frame.region = RF_NONE;
    frame.time_class &= self->lanes->inclusive & (uint16_t)~self->lanes->serial;
    frame.visited &= frame.time_class;
    self->frames[0] = frame;
    self->inherited |= frame.visited;
}

void rf_class_stack_take_rare(rf_class_stack *stack, const rf_event *event)
{
    if (event->kind == RF_EVENT_LEAVE) {
        leave_out_of_order(stack, event->id);
    } else if (event->kind == RF_EVENT_TASK_SWITCH) {
        switch_task(stack, event);
    } else if (event->kind == RF_EVENT_TEAM_BEGIN || event->kind == RF_EVENT_TEAM_END) {
        rf_tasks_follow_teams(&stack->tasks, event);
        if (stack->forks) {
            follow_fork(stack, event);
        }
    }
}
