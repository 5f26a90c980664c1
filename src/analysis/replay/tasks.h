/*
 * The call stacks of the tasks that take turns on one thread. A task's calls lie on top of those
 * of the implicit task, and are put aside while another task runs.
 */
#ifndef RF_ANALYSIS_REPLAY_TASKS_H
#define RF_ANALYSIS_REPLAY_TASKS_H

#include "base/map.h"
#include "model/event.h"

/* The regions of a task's open calls, the outermost first. */
typedef struct {
    uint32_t *regions;
    size_t count;
    size_t capacity;
    uint32_t next_unused;
} rf_task_stack;

typedef struct {
    uint64_t key; /* 0 for the implicit task */
    size_t base;  /* the number of open calls that are not its own */
} rf_running_task;

/* All zeros is a thread that runs its implicit task. */
typedef struct {
    rf_running_task running;
    rf_running_task *outer; /* what ran when each open team began */
    size_t outer_count;
    size_t outer_capacity;

    rf_task_stack *stacks;
    size_t stack_count;
    size_t stack_capacity;
    uint32_t unused; /* a place plus one, or 0 */
    rf_map suspended;
} rf_tasks;

/* Leaves it all zeros. */
void rf_tasks_release(rf_tasks *tasks);

/* Takes any event. A team that begins inside a task has implicit tasks of its own. */
void rf_tasks_follow_teams(rf_tasks *tasks, const rf_event *event);

/*
 * Begins a task switch while `depth` calls are open. It returns the running task's stack: the
 * caller fills in its `count` regions from the innermost open calls, and then closes those calls.
 */
rf_task_stack rf_tasks_suspend(rf_tasks *tasks, size_t depth);

/*
 * Completes a task switch. It returns the calls that the caller must open again, which stay valid
 * until the next switch.
 */
rf_task_stack rf_tasks_resume(rf_tasks *tasks, const rf_event *event, size_t depth);

#endif
