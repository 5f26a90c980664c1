#include "model/event.h"

const char *rf_event_kind_name(rf_event_kind kind)
{
    static const char *const names[] = {
        [RF_EVENT_ENTER] = "enter",
        [RF_EVENT_LEAVE] = "leave",
        [RF_EVENT_SEND] = "send",
        [RF_EVENT_RECEIVE] = "receive",
        [RF_EVENT_REMOTE_SEND] = "remote-send",
        [RF_EVENT_REMOTE_RECEIVE] = "remote-receive",
        [RF_EVENT_SEND_COMPLETE] = "send-complete",
        [RF_EVENT_RECEIVE_POST] = "receive-post",
        [RF_EVENT_REQUEST_TEST] = "request-test",
        [RF_EVENT_REQUEST_CANCEL] = "request-cancel",
        [RF_EVENT_COLLECTIVE_BEGIN] = "collective-begin",
        [RF_EVENT_COLLECTIVE_END] = "collective-end",
        [RF_EVENT_COUNTER] = "counter",
        [RF_EVENT_USER_EVENT] = "user-event",
        [RF_EVENT_MARKER] = "marker",
    };

    return names[kind];
}

const char *rf_marker_name(rf_marker marker)
{
    static const char *const names[] = {
        [RF_MARKER_PROGRAM_BEGIN] = "program-begin",
        [RF_MARKER_PROGRAM_END] = "program-end",
        [RF_MARKER_WALL_CLOCK] = "wall-clock",
        [RF_MARKER_METADATA] = "metadata",
        [RF_MARKER_THREAD_FORK] = "thread-fork",
        [RF_MARKER_THREAD_JOIN] = "thread-join",
        [RF_MARKER_TEAM_BEGIN] = "team-begin",
        [RF_MARKER_TEAM_END] = "team-end",
        [RF_MARKER_MEASUREMENT_ON] = "measurement-on",
        [RF_MARKER_MEASUREMENT_OFF] = "measurement-off",
        [RF_MARKER_BUFFER_FLUSH] = "buffer-flush",
        [RF_MARKER_OTHER] = "other",
    };

    return names[marker];
}
