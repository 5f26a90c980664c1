#include "analysis/replay/tasks.h"

#include "base/hash.h"
#include "base/memory.h"

void rf_tasks_release(rf_tasks *tasks)
{
    for (size_t i = 0; i < tasks->stack_count; i++) {
        free(tasks->stacks[i].regions);
    }
    free(tasks->stacks);
    free(tasks->outer);
    rf_map_release(&tasks->suspended);
    *tasks = (rf_tasks){0};
}

void rf_tasks_follow_teams(rf_tasks *tasks, const rf_event *event)
{
    if (event->kind == RF_EVENT_TEAM_BEGIN) {
        RF_RESERVE(tasks->outer, tasks->outer_capacity, tasks->outer_count + 1);
        tasks->outer[tasks->outer_count++] = tasks->running;
        tasks->running = (rf_running_task){0};
    } else if (event->kind == RF_EVENT_TEAM_END) {
        tasks->running =
            tasks->outer_count > 0 ? tasks->outer[--tasks->outer_count] : (rf_running_task){0};
    }
}

static uint32_t take_unused_stack(rf_tasks *tasks)
{
    if (tasks->unused > 0) {
        uint32_t place = tasks->unused - 1;

        tasks->unused = tasks->stacks[place].next_unused;
        return place;
    }
    RF_RESERVE(tasks->stacks, tasks->stack_capacity, tasks->stack_count + 1);
    tasks->stacks[tasks->stack_count] = (rf_task_stack){0};
    return (uint32_t)tasks->stack_count++;
}

rf_task_stack rf_tasks_suspend(rf_tasks *tasks, size_t depth)
{
    if (tasks->running.key == 0 || depth <= tasks->running.base) {
        return (rf_task_stack){0};
    }
    uint32_t place = take_unused_stack(tasks);
    rf_task_stack *stack = &tasks->stacks[place];

    stack->count = depth - tasks->running.base;
    RF_RESERVE(stack->regions, stack->capacity, stack->count);
    rf_map_put(&tasks->suspended, tasks->running.key, place);
    return *stack;
}

rf_task_stack rf_tasks_resume(rf_tasks *tasks, const rf_event *event, size_t depth)
{
    uint32_t name[] = {event->id, event->task.creator, event->task.generation};
    uint64_t key = event->task.generation == 0 ? 0 : rf_hash(name, sizeof name, 0) | 1;
    uint32_t place = rf_map_take(&tasks->suspended, key);

    tasks->running = (rf_running_task){key, depth};
    if (place == RF_NONE) {
        return (rf_task_stack){0};
    }
    tasks->stacks[place].next_unused = tasks->unused;
    tasks->unused = place + 1;
    return tasks->stacks[place];
}
