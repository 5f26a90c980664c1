#include "formats/otf2/write_sync.h"

#include "base/map.h"

OTF2_ErrorCode rf_otf2_write_thread_event(OTF2_EvtWriter *out, const rf_event *event)
{
    uint64_t time = event->time;

    switch (event->kind) {
    case RF_EVENT_FORK:
        return OTF2_EvtWriter_ThreadFork(out, NULL, time, event->thread.paradigm,
                                         event->thread.count);
    case RF_EVENT_JOIN:
        return OTF2_EvtWriter_ThreadJoin(out, NULL, time, event->thread.paradigm);
    case RF_EVENT_TEAM_BEGIN:
        return OTF2_EvtWriter_ThreadTeamBegin(out, NULL, time, event->id);
    case RF_EVENT_TEAM_END:
        return OTF2_EvtWriter_ThreadTeamEnd(out, NULL, time, event->id);
    case RF_EVENT_LOCK_ACQUIRE:
        return OTF2_EvtWriter_ThreadAcquireLock(out, NULL, time, event->thread.paradigm, event->id,
                                                event->thread.count);
    case RF_EVENT_LOCK_RELEASE:
        return OTF2_EvtWriter_ThreadReleaseLock(out, NULL, time, event->thread.paradigm, event->id,
                                                event->thread.count);
    case RF_EVENT_TASK_CREATE:
        return OTF2_EvtWriter_ThreadTaskCreate(out, NULL, time, event->id, event->task.creator,
                                               event->task.generation);
    case RF_EVENT_TASK_SWITCH:
        return OTF2_EvtWriter_ThreadTaskSwitch(out, NULL, time, event->id, event->task.creator,
                                               event->task.generation);
    case RF_EVENT_TASK_COMPLETE:
        return OTF2_EvtWriter_ThreadTaskComplete(out, NULL, time, event->id, event->task.creator,
                                                 event->task.generation);
    default:
        return OTF2_ERROR_INVALID_ARGUMENT;
    }
}

static OTF2_GroupRef group_id(uint32_t group)
{
    return group == RF_NONE ? OTF2_UNDEFINED_GROUP : RF_OTF2_FIRST_RANK_GROUP + group;
}

OTF2_ErrorCode rf_otf2_write_one_sided(OTF2_EvtWriter *out, const rf_event *event)
{
    rf_operation operation = event->operation;
    uint64_t time = event->time;
    OTF2_RmaWinRef window = event->id;
    uint32_t target = (uint32_t)operation.rank;
    uint64_t sent = rf_operation_bytes(operation.bytes_sent);
    uint64_t received = rf_operation_bytes(operation.bytes_received);

    switch (event->kind) {
    case RF_EVENT_WINDOW_CREATE:
        return OTF2_EvtWriter_RmaWinCreate(out, NULL, time, window);
    case RF_EVENT_WINDOW_DESTROY:
        return OTF2_EvtWriter_RmaWinDestroy(out, NULL, time, window);
    case RF_EVENT_RMA_COLLECTIVE_BEGIN:
        return OTF2_EvtWriter_RmaCollectiveBegin(out, NULL, time);
    case RF_EVENT_RMA_COLLECTIVE_END:
        return OTF2_EvtWriter_RmaCollectiveEnd(
            out, NULL, time, operation.type, operation.sync_level, window, target, sent, received);
    case RF_EVENT_RMA_GROUP_SYNC:
        return OTF2_EvtWriter_RmaGroupSync(out, NULL, time, operation.sync_level, window,
                                           group_id(operation.group));
    case RF_EVENT_RMA_LOCK_REQUEST:
        return OTF2_EvtWriter_RmaRequestLock(out, NULL, time, window, target, operation.lock,
                                             operation.type);
    case RF_EVENT_RMA_LOCK_ACQUIRE:
        return OTF2_EvtWriter_RmaAcquireLock(out, NULL, time, window, target, operation.lock,
                                             operation.type);
    case RF_EVENT_RMA_LOCK_TRY:
        return OTF2_EvtWriter_RmaTryLock(out, NULL, time, window, target, operation.lock,
                                         operation.type);
    case RF_EVENT_RMA_LOCK_RELEASE:
        return OTF2_EvtWriter_RmaReleaseLock(out, NULL, time, window, target, operation.lock);
    case RF_EVENT_RMA_SYNC:
        return OTF2_EvtWriter_RmaSync(out, NULL, time, window, target, operation.type);
    case RF_EVENT_RMA_WAIT_CHANGE:
        return OTF2_EvtWriter_RmaWaitChange(out, NULL, time, window);
    case RF_EVENT_RMA_PUT:
        return OTF2_EvtWriter_RmaPut(out, NULL, time, window, target, sent, operation.request);
    case RF_EVENT_RMA_GET:
        return OTF2_EvtWriter_RmaGet(out, NULL, time, window, target, received, operation.request);
    case RF_EVENT_RMA_ATOMIC:
        return OTF2_EvtWriter_RmaAtomic(out, NULL, time, window, target, operation.type, sent,
                                        received, operation.request);
    case RF_EVENT_RMA_COMPLETE_BLOCKING:
        return OTF2_EvtWriter_RmaOpCompleteBlocking(out, NULL, time, window, operation.request);
    case RF_EVENT_RMA_COMPLETE_NONBLOCKING:
        return OTF2_EvtWriter_RmaOpCompleteNonBlocking(out, NULL, time, window, operation.request);
    case RF_EVENT_RMA_TEST:
        return OTF2_EvtWriter_RmaOpTest(out, NULL, time, window, operation.request);
    case RF_EVENT_RMA_COMPLETE_REMOTE:
        return OTF2_EvtWriter_RmaOpCompleteRemote(out, NULL, time, window, operation.request);
    default:
        return OTF2_ERROR_INVALID_ARGUMENT;
    }
}
