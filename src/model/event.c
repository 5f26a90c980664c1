#include "model/event.h"

enum {
    MESSAGE = RF_TRAIT_COMMUNICATION | RF_TRAIT_MESSAGE_END,
    POST = RF_TRAIT_COMMUNICATION | RF_TRAIT_STARTS_REQUEST,
    AFTER_POST = RF_TRAIT_COMMUNICATION | RF_TRAIT_FOLLOWS_REQUEST,
    RMA = RF_TRAIT_COMMUNICATION | RF_TRAIT_ONE_SIDED,
};

const rf_event_traits rf_event_kinds[RF_EVENT_KIND_COUNT] = {
    [RF_EVENT_ENTER] = {"enter", RF_TRAIT_OPENS},
    [RF_EVENT_LEAVE] = {"leave", RF_TRAIT_CLOSES},
    [RF_EVENT_SEND] = {"send", MESSAGE | RF_TRAIT_SENDS | RF_TRAIT_STARTS_REQUEST},
    [RF_EVENT_RECEIVE] = {"receive", MESSAGE | RF_TRAIT_FOLLOWS_REQUEST},
    [RF_EVENT_REMOTE_SEND] = {"remote-send", MESSAGE | RF_TRAIT_SENDS | RF_TRAIT_REMOTE},
    [RF_EVENT_REMOTE_RECEIVE] = {"remote-receive", MESSAGE | RF_TRAIT_REMOTE},
    [RF_EVENT_SEND_COMPLETE] = {"send-complete", AFTER_POST},
    [RF_EVENT_RECEIVE_POST] = {"receive-post", POST},
    [RF_EVENT_REQUEST_TEST] = {"request-test", AFTER_POST},
    [RF_EVENT_REQUEST_CANCEL] = {"request-cancel", AFTER_POST},
    [RF_EVENT_PROBE] = {"probe", RF_TRAIT_COMMUNICATION},
    [RF_EVENT_COLLECTIVE_BEGIN] = {"collective-begin",
                                   RF_TRAIT_COMMUNICATION | RF_TRAIT_BEGINS_COLLECTIVE},
    [RF_EVENT_COLLECTIVE_END] = {"collective-end",
                                 RF_TRAIT_COMMUNICATION | RF_TRAIT_ENDS_COLLECTIVE},
    [RF_EVENT_COLLECTIVE_POST] = {"collective-post", POST},
    [RF_EVENT_COLLECTIVE_COMPLETE] = {"collective-complete", AFTER_POST},
    [RF_EVENT_WINDOW_CREATE] = {"window-create", RMA},
    [RF_EVENT_WINDOW_DESTROY] = {"window-destroy", RMA},
    [RF_EVENT_RMA_COLLECTIVE_BEGIN] = {"rma-collective-begin", RMA | RF_TRAIT_BEGINS_COLLECTIVE},
    [RF_EVENT_RMA_COLLECTIVE_END] = {"rma-collective-end", RMA | RF_TRAIT_ENDS_COLLECTIVE},
    [RF_EVENT_RMA_GROUP_SYNC] = {"rma-group-sync", RMA},
    [RF_EVENT_RMA_LOCK_REQUEST] = {"rma-lock-request", RMA},
    [RF_EVENT_RMA_LOCK_ACQUIRE] = {"rma-lock-acquire", RMA},
    [RF_EVENT_RMA_LOCK_TRY] = {"rma-lock-try", RMA},
    [RF_EVENT_RMA_LOCK_RELEASE] = {"rma-lock-release", RMA},
    [RF_EVENT_RMA_SYNC] = {"rma-sync", RMA},
    [RF_EVENT_RMA_WAIT_CHANGE] = {"rma-wait-change", RMA},
    [RF_EVENT_RMA_PUT] = {"rma-put", RMA},
    [RF_EVENT_RMA_GET] = {"rma-get", RMA},
    [RF_EVENT_RMA_ATOMIC] = {"rma-atomic", RMA},
    [RF_EVENT_RMA_COMPLETE_BLOCKING] = {"rma-complete-blocking", RMA},
    [RF_EVENT_RMA_COMPLETE_NONBLOCKING] = {"rma-complete-nonblocking", RMA},
    [RF_EVENT_RMA_TEST] = {"rma-test", RMA},
    [RF_EVENT_RMA_COMPLETE_REMOTE] = {"rma-complete-remote", RMA},
    [RF_EVENT_FORK] = {"thread-fork", RF_TRAIT_THREADS | RF_TRAIT_OPENS},
    [RF_EVENT_JOIN] = {"thread-join", RF_TRAIT_THREADS | RF_TRAIT_CLOSES},
    [RF_EVENT_TEAM_BEGIN] = {"team-begin", RF_TRAIT_THREADS | RF_TRAIT_OPENS},
    [RF_EVENT_TEAM_END] = {"team-end", RF_TRAIT_THREADS | RF_TRAIT_CLOSES},
    [RF_EVENT_LOCK_ACQUIRE] = {"lock-acquire", RF_TRAIT_THREADS},
    [RF_EVENT_LOCK_RELEASE] = {"lock-release", RF_TRAIT_THREADS},
    [RF_EVENT_TASK_CREATE] = {"task-create", RF_TRAIT_THREADS},
    [RF_EVENT_TASK_SWITCH] = {"task-switch", RF_TRAIT_THREADS},
    [RF_EVENT_TASK_COMPLETE] = {"task-complete", RF_TRAIT_THREADS},
    [RF_EVENT_GPU_LAUNCH] = {"gpu-launch", RF_TRAIT_DESCRIBES_CALL},
    [RF_EVENT_GPU_START] = {"gpu-start", RF_TRAIT_DESCRIBES_CALL},
    [RF_EVENT_GROUP_COLLECTIVE] = {"group-collective", RF_TRAIT_DESCRIBES_CALL},
    [RF_EVENT_STEP] = {"step", RF_TRAIT_DESCRIBES_CALL},
    [RF_EVENT_COUNTER] = {"counter", RF_TRAIT_READING},
    [RF_EVENT_USER_EVENT] = {"user-event", RF_TRAIT_READING},
    [RF_EVENT_MARKER] = {"marker", RF_TRAIT_MARKER},
};

const char *rf_event_kind_name(rf_event_kind kind)
{
    return rf_event_kinds[kind].name;
}

const char *rf_marker_name(rf_marker marker)
{
    static const char *const names[] = {
        [RF_MARKER_PROGRAM_BEGIN] = "program-begin",
        [RF_MARKER_PROGRAM_END] = "program-end",
        [RF_MARKER_WALL_CLOCK] = "wall-clock",
        [RF_MARKER_METADATA] = "metadata",
        [RF_MARKER_MEASUREMENT_ON] = "measurement-on",
        [RF_MARKER_MEASUREMENT_OFF] = "measurement-off",
        [RF_MARKER_BUFFER_FLUSH] = "buffer-flush",
        [RF_MARKER_OTHER] = "other",
    };

    return names[marker];
}
