#include "analysis/waits/thread_recorder.h"

#include "analysis/messages/mpi_calls.h"
#include "analysis/waits/recorder_state.h"
#include "base/memory.h"

typedef enum { OTHER, PARALLEL, BARRIER, IMPLICIT_BARRIER, CRITICAL, SET_LOCK } construct;

typedef struct {
    uint32_t id;
    uint32_t begin; /* its entry */
    bool has_ended; /* it has an entry for that */
    rf_frame region;

    rf_frame barrier; /* its node is RF_NONE unless one is open */
    bool runs_task;
    uint64_t idle_since;
    uint64_t idle_before; /* in the open barrier, before its latest task */
} open_team;

struct rf_thread_recorder {
    rf_recorder *recorder;
    uint8_t *constructs; /* by region + 1 */
    open_team *teams;    /* the innermost last */
    size_t team_count;
    size_t team_capacity;
    rf_map lock_depths; /* of those that are held; a nestable lock may be set again */
};

static const rf_frame no_call = {0, RF_NONE, RF_NONE};

static construct construct_of(const rf_region *region)
{
    switch (region->role) {
    case RF_ROLE_PARALLEL:
        return PARALLEL;
    case RF_ROLE_BARRIER:
        return strstr(region->group, "PTHREAD") || strstr(region->group, "SHMEM") ? OTHER : BARRIER;
    case RF_ROLE_IMPLICIT_BARRIER:
        return IMPLICIT_BARRIER;
    case RF_ROLE_CRITICAL:
        return CRITICAL;
    default:
        return strncmp(region->name, "omp_set_", strlen("omp_set_")) == 0 ? SET_LOCK : OTHER;
    }
}

rf_thread_recorder *rf_thread_recorder_create(rf_recorder *recorder)
{
    rf_thread_recorder *self = rf_allocate_zeroed(1, sizeof *self);
    const rf_regions *regions = &recorder->comm_log->trace->regions;

    self->recorder = recorder;
    self->constructs = rf_allocate_zeroed(regions->count + 1, sizeof *self->constructs);
    for (size_t i = 0; i < regions->count; i++) {
        construct kind =
            recorder->roles[i + 1] == RF_CALL_NOT_MPI ? construct_of(&regions->items[i]) : OTHER;

        self->constructs[i + 1] = (uint8_t)kind;
        if (kind == PARALLEL || kind == BARRIER || kind == IMPLICIT_BARRIER) {
            recorder->region_mask[i] |= RF_MARK_ENTER | RF_MARK_LEAVE;
        }
    }
    return self;
}

void rf_thread_recorder_destroy(rf_thread_recorder *self)
{
    free(self->constructs);
    free(self->teams);
    rf_map_release(&self->lock_depths);
    free(self);
}

void rf_thread_recorder_begin(rf_thread_recorder *self)
{
    self->team_count = 0;
    rf_map_release(&self->lock_depths);
}

static rf_comm_entry *add(rf_thread_recorder *self, rf_comm_entry_kind kind, const rf_frame *top,
                          uint32_t team_or_lock)
{
    rf_recorder_end_call(self->recorder);
    rf_comm_entry *entry = rf_recorder_add_entry(self->recorder, kind, top, RF_ENDS_CALL);

    entry->link = team_or_lock;
    self->recorder->location_index->thread_entry_count++;
    return entry;
}

static void begin_team(rf_thread_recorder *self, uint32_t id, const rf_frame *top)
{
    add(self, RF_ENTRY_TEAM_BEGIN, top, id);
    RF_RESERVE(self->teams, self->team_capacity, self->team_count + 1);
    self->teams[self->team_count++] =
        (open_team){id, rf_recorder_last_index(self->recorder), false, no_call, no_call};
}

/* The team's begin has an entry already, in case its region was filtered out. That moves here. */
static void enter_parallel(rf_thread_recorder *self, open_team *team, const rf_frame *top)
{
    rf_recorder *recorder = self->recorder;

    if (team->region.node != RF_NONE || team->begin != rf_recorder_last_index(recorder)) {
        return;
    }
    uint64_t time_log_end = rf_time_log_writer_cut(&recorder->time_log_writer, recorder->step);
    rf_comm_entry *entry = rf_recorder_entry(recorder, team->begin);

    entry->time = entry->enter = entry->leave = recorder->now;
    entry->time_log_end = time_log_end;
    entry->node = top->node;
    team->region = *top;
}

static void enter(rf_thread_recorder *self, open_team *team, const rf_frame *top)
{
    construct kind = self->constructs[top->region + 1];

    if (kind == PARALLEL) {
        enter_parallel(self, team, top);
    } else if ((kind == BARRIER || kind == IMPLICIT_BARRIER) && team->barrier.node == RF_NONE) {
        team->barrier = *top;
        team->runs_task = false;
        team->idle_since = self->recorder->now;
        team->idle_before = 0;
    }
}

static void leave(rf_thread_recorder *self, open_team *team, const rf_frame *top)
{
    if (top->node + 1 < team->barrier.node + 1) {
        bool is_implicit = self->constructs[team->barrier.region + 1] == IMPLICIT_BARRIER;
        rf_comm_entry *entry =
            add(self, is_implicit ? RF_ENTRY_IMPLICIT_BARRIER : RF_ENTRY_EXPLICIT_BARRIER,
                &team->barrier, team->id);

        entry->enter = team->runs_task ? entry->time : team->idle_since;
        entry->idle_before = team->idle_before;
        team->barrier = no_call;
    }
    if (top->node + 1 < team->region.node + 1 && !team->has_ended) {
        add(self, RF_ENTRY_TEAM_END, &team->region, team->id);
        team->has_ended = true;
    }
}

static void switch_task(rf_thread_recorder *self, open_team *team, const rf_event *event)
{
    uint64_t now = self->recorder->now;

    team->idle_before += team->runs_task ? 0 : now - team->idle_since;
    team->idle_since = now;
    team->runs_task = event->task.generation != 0;
}

/* Only the outermost setting of a nestable lock can wait, and only its end lets others in. */
static void take_lock_event(rf_thread_recorder *self, const rf_event *event, const rf_frame *top)
{
    bool acquires = event->kind == RF_EVENT_LOCK_ACQUIRE;
    uint32_t held = rf_map_take(&self->lock_depths, event->id);
    uint32_t before = held == RF_NONE ? 0 : held;
    uint32_t after = acquires ? before + 1 : before - (before > 0);
    construct kind = self->constructs[top->region + 1];

    if (after > 0) {
        rf_map_put(&self->lock_depths, event->id, after);
    }
    if ((acquires ? before : after) > 0) {
        return;
    }
    rf_comm_entry_kind acquire = kind == CRITICAL ? RF_ENTRY_CRITICAL : RF_ENTRY_LOCK_ACQUIRE;
    rf_comm_entry *entry = add(self, acquires ? acquire : RF_ENTRY_LOCK_RELEASE, top, event->id);

    entry->envelope.tag = event->thread.count;
    if (acquires && (kind == CRITICAL || kind == SET_LOCK)) {
        entry->enter = RF_MIN(top->entered, entry->time);
    }
}

static void take_in_team(rf_thread_recorder *self, const rf_event *event, const rf_frame *top)
{
    open_team *team = &self->teams[self->team_count - 1];

    if (event->kind == RF_EVENT_ENTER) {
        enter(self, team, top);
    } else if (event->kind == RF_EVENT_LEAVE) {
        leave(self, team, top);
    } else if (event->kind == RF_EVENT_TASK_SWITCH) {
        switch_task(self, team, event);
    } else if (event->kind == RF_EVENT_TEAM_END && event->id == team->id) {
        if (!team->has_ended) {
            add(self, RF_ENTRY_TEAM_END, top, team->id);
        }
        self->team_count--;
    }
}

void rf_thread_recorder_take(rf_thread_recorder *self, const rf_event *event, const rf_frame *top)
{
    switch (event->kind) {
    case RF_EVENT_FORK:
    case RF_EVENT_JOIN:
        if (event->thread.paradigm == RF_PARADIGM_OPENMP) {
            add(self, event->kind == RF_EVENT_FORK ? RF_ENTRY_FORK : RF_ENTRY_JOIN, top, RF_NONE);
        }
        break;
    case RF_EVENT_TEAM_BEGIN:
        if (rf_comm_log_is_openmp_team(self->recorder->comm_log->trace, event->id)) {
            begin_team(self, event->id, top);
        }
        break;
    case RF_EVENT_LOCK_ACQUIRE:
    case RF_EVENT_LOCK_RELEASE:
        if (event->thread.paradigm == RF_PARADIGM_OPENMP) {
            take_lock_event(self, event, top);
        }
        break;
    default:
        if (self->team_count > 0) {
            take_in_team(self, event, top);
        }
        break;
    }
}
