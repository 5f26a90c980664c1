#include "analysis/replay/fork_scan.h"

#include "analysis/replay/tasks.h"
#include "base/memory.h"

typedef struct {
    uint32_t region;
    uint32_t node; /* RF_NONE until a fork needs it */
} open_call;

typedef struct {
    rf_tree *tree;
    rf_buffer *instances;
    rf_team_cursor teams;
    rf_tasks tasks;

    open_call *calls;
    size_t depth;
    size_t call_capacity;
    rf_team_visit root; /* what the outermost open call was entered in */

    rf_team_instance *forks; /* that are open */
    size_t fork_count;
    size_t fork_capacity;
} scanner;

rf_team_cursor rf_fork_scan_cursor_create(const rf_trace *trace, size_t location)
{
    return (rf_team_cursor){trace, &trace->locations[location], {RF_NONE}};
}

void rf_fork_scan_cursor_release(rf_team_cursor *cursor)
{
    rf_map_release(&cursor->by_team);
    free(cursor->latest);
    *cursor = (rf_team_cursor){0};
}

/* NULL unless the id is that of several threads. */
static const rf_communicator *team_of(const rf_team_cursor *cursor, uint32_t id)
{
    const rf_communicator *team = id == RF_NONE ? NULL : &cursor->trace->communicators[id];

    return team && team->threads && team->member_count > 1 ? team : NULL;
}

static bool leads(const rf_team_cursor *cursor, const rf_communicator *team)
{
    return team->members[0] == cursor->location->rank &&
           team->threads[0] == cursor->location->thread;
}

bool rf_fork_scan_cursor_follow(rf_team_cursor *cursor, const rf_event *event)
{
    const rf_communicator *team = team_of(cursor, event->id);

    if (!team || leads(cursor, team)) {
        return false;
    }
    if (event->kind == RF_EVENT_TEAM_END) {
        cursor->current.team = RF_NONE;
        return true;
    }
    size_t known = cursor->by_team.count;
    uint32_t place = rf_map_number(&cursor->by_team, event->id);

    if (place == known) {
        RF_RESERVE(cursor->latest, cursor->capacity, known + 1);
        cursor->latest[place] = (rf_team_visit){event->id, 0, event->time};
    } else {
        cursor->latest[place].ordinal++;
    }
    cursor->current = cursor->latest[place];
    return true;
}

static void enter(scanner *self, uint32_t region)
{
    if (self->depth == 0) {
        self->root = self->teams.current;
    }
    RF_RESERVE(self->calls, self->call_capacity, self->depth + 1);
    self->calls[self->depth++] = (open_call){region, RF_NONE};
}

/* As in the replay, it closes the nearest call of its region and all that are inside that. */
static void leave(scanner *self, uint32_t region)
{
    size_t depth = self->depth;

    while (depth > 0 && self->calls[depth - 1].region != region) {
        depth--;
    }
    self->depth = depth > 0 ? depth - 1 : self->depth;
}

static void switch_task(scanner *self, const rf_event *event)
{
    rf_task_stack task = rf_tasks_suspend(&self->tasks, self->depth);

    for (size_t i = task.count; i-- > 0;) {
        task.regions[i] = self->calls[--self->depth].region;
    }
    task = rf_tasks_resume(&self->tasks, event, self->depth);
    for (size_t i = 0; i < task.count; i++) {
        enter(self, task.regions[i]);
    }
}

static rf_team_instance fork_here(scanner *self, uint64_t time)
{
    size_t known = self->depth;

    while (known > 0 && self->calls[known - 1].node == RF_NONE) {
        known--;
    }
    uint32_t node = known > 0 ? self->calls[known - 1].node : RF_NONE;

    for (; known < self->depth; known++) {
        node = rf_tree_child(self->tree, node, self->calls[known].region);
        self->calls[known].node = node;
    }
    return (rf_team_instance){RF_NONE, node, time,
                              self->depth > 0 ? self->root : self->teams.current};
}

static void follow_team(scanner *self, const rf_event *event)
{
    rf_tasks_follow_teams(&self->tasks, event);
    if (rf_fork_scan_cursor_follow(&self->teams, event) || event->kind == RF_EVENT_TEAM_END ||
        !team_of(&self->teams, event->id)) {
        return;
    }
    rf_team_instance instance =
        self->fork_count > 0 ? self->forks[self->fork_count - 1] : fork_here(self, event->time);

    instance.team = event->id;
    rf_buffer_append(self->instances, &instance, sizeof instance);
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    scanner *self = state;

    (void)error;
    for (const rf_event *event = events; event < events + count; event++) {
        if (event->kind == RF_EVENT_ENTER) {
            enter(self, event->id);
        } else if (event->kind == RF_EVENT_LEAVE) {
            leave(self, event->id);
        } else if (event->kind == RF_EVENT_FORK) {
            RF_RESERVE(self->forks, self->fork_capacity, self->fork_count + 1);
            self->forks[self->fork_count++] = fork_here(self, event->time);
        } else if (event->kind == RF_EVENT_JOIN) {
            self->fork_count -= self->fork_count > 0;
        } else if (event->kind == RF_EVENT_TEAM_BEGIN || event->kind == RF_EVENT_TEAM_END) {
            follow_team(self, event);
        } else if (event->kind == RF_EVENT_TASK_SWITCH) {
            switch_task(self, event);
        }
    }
    return true;
}

bool rf_fork_scan(rf_trace *trace, size_t location, rf_tree *tree, rf_buffer *instances,
                  rf_error *error)
{
    scanner self = {tree, instances, rf_fork_scan_cursor_create(trace, location)};
    bool ok = rf_trace_read(trace, location, (rf_event_sink){take, &self}, error);

    rf_fork_scan_cursor_release(&self.teams);
    rf_tasks_release(&self.tasks);
    free(self.calls);
    free(self.forks);
    return ok;
}
