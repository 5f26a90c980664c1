#include "analysis/waits/rma_recorder.h"

#include "analysis/messages/mpi_calls.h"
#include "analysis/waits/recorder_state.h"

/* As OTF2 numbers them. */
enum {
    OPERATION_BARRIER = 0,
    OPERATION_CREATE = 17,
    OPERATION_DESTROY = 18,
    OPERATION_CREATE_AND_ALLOCATE = 21,
    OPERATION_DESTROY_AND_DEALLOCATE = 22,
    LOCK_EXCLUSIVE = 0,
};

void rf_rma_recorder_release(rf_rma_recorder *rma)
{
    rf_map_release(&rma->accesses);
    rf_map_release(&rma->transfers);
    rf_map_release(&rma->locks);
    *rma = (rf_rma_recorder){0};
}

static rf_pattern pattern_of(uint8_t operation)
{
    switch (operation) {
    case OPERATION_BARRIER:
        return RF_PATTERN_FENCE;
    case OPERATION_CREATE:
    case OPERATION_CREATE_AND_ALLOCATE:
        return RF_PATTERN_WINDOW_CREATE;
    case OPERATION_DESTROY:
    case OPERATION_DESTROY_AND_DEALLOCATE:
        return RF_PATTERN_WINDOW_FREE;
    default:
        return RF_PATTERN_NONE;
    }
}

static void record_collective(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    rf_recorder_end_call(self);
    rf_comm_entry *entry = rf_recorder_add_entry(self, RF_ENTRY_COLLECTIVE, top, RF_ENDS_CALL);

    entry->enter = self->rma.is_in_collective ? self->rma.collective_begin : self->now;
    entry->envelope = (rf_envelope){-1, event->id, 0};
    entry->pattern = (uint8_t)pattern_of(event->operation.type);
    self->rma.is_in_collective = false;
}

/* The world rank that an event addresses, or -1 if it addresses all or is damaged. */
static int32_t target_of(const rf_trace *trace, const rf_event *event)
{
    const rf_communicator *communicator = rf_comm_log_window_communicator(trace, event->id);
    int32_t place = event->operation.rank;

    return communicator && place >= 0 && (size_t)place < communicator->member_count
               ? communicator->members[place]
               : -1;
}

static rf_comm_entry *add(rf_recorder *self, rf_comm_entry_kind kind, const rf_frame *top,
                          uint32_t window, int32_t peer)
{
    rf_comm_entry *entry = rf_recorder_add_to_call(self, kind, top, 0);

    entry->envelope = (rf_envelope){peer, window, 0};
    return entry;
}

static void record_start(rf_recorder *self, uint32_t window, const rf_rank_group *targets,
                         const rf_frame *top)
{
    rf_map_put(&self->rma.accesses, window, self->location_index->entry_count);
    for (size_t i = 0; i < targets->member_count; i++) {
        add(self, RF_ENTRY_WIN_START, top, window, targets->members[i]);
    }
}

static void record_complete(rf_recorder *self, uint32_t window, const rf_rank_group *targets,
                            const rf_frame *top)
{
    uint32_t start = rf_map_take(&self->rma.accesses, window);

    for (size_t i = 0; i < targets->member_count; i++) {
        int32_t target = targets->members[i];
        uint32_t transfer =
            rf_map_take(&self->rma.transfers, rf_map_pair(window, (uint32_t)target));
        uint64_t transferred = transfer == RF_NONE ? 0 : rf_recorder_entry(self, transfer)->leave;
        rf_comm_entry *entry = add(self, RF_ENTRY_WIN_COMPLETE, top, window, target);

        entry->link = start;
        entry->last_transfer = transferred;
    }
}

/* All four calls write the same record, so only the call's name tells which it is. */
static void record_group_sync(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    const rf_trace *trace = self->comm_log->trace;
    rf_call_role role = self->roles[top->region + 1];

    if (event->operation.group >= trace->group_count ||
        trace->groups[event->operation.group].member_count == 0) {
        return;
    }
    const rf_rank_group *group = &trace->groups[event->operation.group];

    if (role == RF_CALL_WIN_START) {
        record_start(self, event->id, group, top);
    } else if (role == RF_CALL_WIN_COMPLETE) {
        record_complete(self, event->id, group, top);
    } else if (role == RF_CALL_WIN_POST) {
        for (size_t i = 0; i < group->member_count; i++) {
            add(self, RF_ENTRY_WIN_POST, top, event->id, group->members[i]);
        }
    } else if (role == RF_CALL_WIN_WAIT || role == RF_CALL_TEST) {
        for (size_t i = 0; i < group->member_count; i++) {
            add(self, RF_ENTRY_WIN_WAIT, top, event->id, group->members[i]);
            add(self, RF_ENTRY_WIN_DATA, top, event->id, group->members[i]);
        }
    }
}

/* Between fences a transfer needs no entry, since only the fence waits. */
static void record_transfer(rf_recorder *self, uint32_t window, int32_t target, const rf_frame *top)
{
    uint64_t key = rf_map_pair(window, (uint32_t)target);
    uint32_t start = rf_map_get(&self->rma.accesses, window);
    uint32_t epoch = start != RF_NONE ? start : rf_map_get(&self->rma.locks, key);

    if (epoch != RF_NONE) {
        add(self, RF_ENTRY_WIN_TRANSFER, top, window, target)->link = epoch;
    }
    if (start != RF_NONE) {
        rf_map_put(&self->rma.transfers, key, rf_recorder_last_index(self));
    }
}

/* A tool may record the request, the acquisition, or both. */
static void record_lock(rf_recorder *self, const rf_event *event, int32_t target,
                        const rf_frame *top)
{
    uint64_t key = rf_map_pair(event->id, (uint32_t)target);

    if (event->kind == RF_EVENT_RMA_LOCK_REQUEST || rf_map_get(&self->rma.locks, key) == RF_NONE) {
        rf_comm_entry *entry = add(self, RF_ENTRY_WIN_LOCK, top, event->id, target);

        entry->envelope.tag = event->operation.type == LOCK_EXCLUSIVE;
        entry->gap = RF_GAP_UNMATCHED;
        rf_map_put(&self->rma.locks, key, rf_recorder_last_index(self));
    }
}

static void record_unlock(rf_recorder *self, uint32_t window, int32_t target, const rf_frame *top)
{
    uint32_t index = rf_map_take(&self->rma.locks, rf_map_pair(window, (uint32_t)target));

    if (index != RF_NONE) {
        rf_comm_entry *lock = rf_recorder_entry(self, index);
        rf_envelope envelope = lock->envelope;

        lock->gap = RF_GAP_NONE;
        rf_comm_entry *unlock = add(self, RF_ENTRY_WIN_UNLOCK, top, window, target);

        unlock->envelope = envelope;
        unlock->link = index;
    }
}

static void record_access(rf_recorder *self, const rf_event *event, const rf_frame *top)
{
    int32_t target = target_of(self->comm_log->trace, event);

    if (target < 0) {
        return;
    }
    if (event->kind == RF_EVENT_RMA_LOCK_REQUEST || event->kind == RF_EVENT_RMA_LOCK_ACQUIRE) {
        record_lock(self, event, target, top);
    } else if (event->kind == RF_EVENT_RMA_LOCK_RELEASE) {
        record_unlock(self, event->id, target, top);
    } else {
        record_transfer(self, event->id, target, top);
    }
}

void rf_rma_recorder_take(rf_recorder *recorder, const rf_event *event, const rf_frame *top)
{
    /* Tools write the same records for SHMEM, and for copies to a GPU. */
    if (recorder->roles[top->region + 1] == RF_CALL_NOT_MPI) {
        return;
    }
    switch (event->kind) {
    case RF_EVENT_RMA_COLLECTIVE_BEGIN:
        recorder->rma.is_in_collective = true;
        recorder->rma.collective_begin = recorder->now;
        break;
    case RF_EVENT_RMA_COLLECTIVE_END:
        record_collective(recorder, event, top);
        break;
    case RF_EVENT_RMA_GROUP_SYNC:
        record_group_sync(recorder, event, top);
        break;
    case RF_EVENT_RMA_LOCK_REQUEST:
    case RF_EVENT_RMA_LOCK_ACQUIRE:
    case RF_EVENT_RMA_LOCK_RELEASE:
    case RF_EVENT_RMA_PUT:
    case RF_EVENT_RMA_GET:
    case RF_EVENT_RMA_ATOMIC:
        record_access(recorder, event, top);
        break;
    default:
        break;
    }
}
