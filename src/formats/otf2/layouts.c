#include "formats/otf2/layouts.h"

#include "base/memory.h"

typedef enum {
    END,
    COMMUNICATOR,
    WINDOW,
    LOCK,
    TARGET,
    ROOT,
    TYPE,
    SENT,
    RECEIVED,
    HANDLE, /* a request, or a lock of a window */
    SYNC_LEVEL,
    GROUP,
    PARADIGM,
    COUNT,
    CREATOR,
    GENERATION,
} field;

enum { MAX_FIELDS = 6 };

/* By the type of record. A row of zeros reads as an enter, which is how it is told from others. */
static const struct {
    rf_event_kind kind;
    uint8_t fields[MAX_FIELDS + 1];
} layouts[UINT8_MAX + 1] = {
    [RF_OTF2_RMA_WIN_CREATE] = {RF_EVENT_WINDOW_CREATE, {WINDOW}},
    [RF_OTF2_RMA_WIN_DESTROY] = {RF_EVENT_WINDOW_DESTROY, {WINDOW}},
    [RF_OTF2_RMA_COLLECTIVE_BEGIN] = {RF_EVENT_RMA_COLLECTIVE_BEGIN, {END}},
    [RF_OTF2_RMA_COLLECTIVE_END] = {RF_EVENT_RMA_COLLECTIVE_END,
                                    {TYPE, SYNC_LEVEL, WINDOW, TARGET, SENT, RECEIVED}},
    [RF_OTF2_RMA_GROUP_SYNC] = {RF_EVENT_RMA_GROUP_SYNC, {SYNC_LEVEL, WINDOW, GROUP}},
    [RF_OTF2_RMA_REQUEST_LOCK] = {RF_EVENT_RMA_LOCK_REQUEST, {WINDOW, TARGET, HANDLE, TYPE}},
    [RF_OTF2_RMA_ACQUIRE_LOCK] = {RF_EVENT_RMA_LOCK_ACQUIRE, {WINDOW, TARGET, HANDLE, TYPE}},
    [RF_OTF2_RMA_TRY_LOCK] = {RF_EVENT_RMA_LOCK_TRY, {WINDOW, TARGET, HANDLE, TYPE}},
    [RF_OTF2_RMA_RELEASE_LOCK] = {RF_EVENT_RMA_LOCK_RELEASE, {WINDOW, TARGET, HANDLE}},
    [RF_OTF2_RMA_SYNC] = {RF_EVENT_RMA_SYNC, {WINDOW, TARGET, TYPE}},
    [RF_OTF2_RMA_WAIT_CHANGE] = {RF_EVENT_RMA_WAIT_CHANGE, {WINDOW}},
    [RF_OTF2_RMA_PUT] = {RF_EVENT_RMA_PUT, {WINDOW, TARGET, SENT, HANDLE}},
    [RF_OTF2_RMA_GET] = {RF_EVENT_RMA_GET, {WINDOW, TARGET, RECEIVED, HANDLE}},
    [RF_OTF2_RMA_ATOMIC] = {RF_EVENT_RMA_ATOMIC, {WINDOW, TARGET, TYPE, SENT, RECEIVED, HANDLE}},
    [RF_OTF2_RMA_COMPLETE_BLOCKING] = {RF_EVENT_RMA_COMPLETE_BLOCKING, {WINDOW, HANDLE}},
    [RF_OTF2_RMA_COMPLETE_NONBLOCKING] = {RF_EVENT_RMA_COMPLETE_NONBLOCKING, {WINDOW, HANDLE}},
    [RF_OTF2_RMA_TEST] = {RF_EVENT_RMA_TEST, {WINDOW, HANDLE}},
    [RF_OTF2_RMA_COMPLETE_REMOTE] = {RF_EVENT_RMA_COMPLETE_REMOTE, {WINDOW, HANDLE}},
    [RF_OTF2_THREAD_FORK] = {RF_EVENT_FORK, {PARADIGM, COUNT}},
    [RF_OTF2_THREAD_JOIN] = {RF_EVENT_JOIN, {PARADIGM}},
    [RF_OTF2_TEAM_BEGIN] = {RF_EVENT_TEAM_BEGIN, {COMMUNICATOR}},
    [RF_OTF2_TEAM_END] = {RF_EVENT_TEAM_END, {COMMUNICATOR}},
    [RF_OTF2_ACQUIRE_LOCK] = {RF_EVENT_LOCK_ACQUIRE, {PARADIGM, LOCK, COUNT}},
    [RF_OTF2_RELEASE_LOCK] = {RF_EVENT_LOCK_RELEASE, {PARADIGM, LOCK, COUNT}},
    [RF_OTF2_TASK_CREATE] = {RF_EVENT_TASK_CREATE, {COMMUNICATOR, CREATOR, GENERATION}},
    [RF_OTF2_TASK_SWITCH] = {RF_EVENT_TASK_SWITCH, {COMMUNICATOR, CREATOR, GENERATION}},
    [RF_OTF2_TASK_COMPLETE] = {RF_EVENT_TASK_COMPLETE, {COMMUNICATOR, CREATOR, GENERATION}},
    [RF_OTF2_COLLECTIVE_COMPLETE] = {RF_EVENT_COLLECTIVE_COMPLETE,
                                     {TYPE, COMMUNICATOR, ROOT, SENT, RECEIVED, HANDLE}},
};

static int32_t place_in_window(const rf_otf2_translator *self, uint32_t window, uint32_t peer)
{
    uint32_t place = rf_map_get(&self->catalog->window_members, rf_map_pair(window, peer));

    return (int32_t)(place != RF_NONE ? place : peer);
}

static uint32_t take_group(const rf_otf2_translator *self, rf_otf2_fields *fields)
{
    OTF2_GroupRef id = rf_otf2_global_id(&self->locals->groups, rf_otf2_take_32(fields));
    const rf_otf2_group *group = rf_otf2_find(&self->catalog->definitions.comm_groups, id);

    return group ? group->in_trace : RF_NONE;
}

static uint64_t take_bytes(rf_otf2_fields *fields)
{
    uint64_t bytes = rf_otf2_take_64(fields);

    return RF_MIN(bytes, RF_UNKNOWN_BYTES);
}

static void take_field(rf_otf2_translator *self, field what, rf_otf2_fields *fields,
                       rf_event *event)
{
    switch (what) {
    case COMMUNICATOR:
        event->id = rf_otf2_take_communicator(self, fields);
        break;
    case WINDOW:
        event->id = rf_map_get(&self->catalog->definitions.windows.by_id,
                               rf_otf2_global_id(&self->locals->windows, rf_otf2_take_32(fields)));
        break;
    case LOCK:
        event->id = rf_otf2_take_32(fields);
        break;
    case TARGET:
        event->operation.rank = place_in_window(self, event->id, rf_otf2_take_32(fields));
        break;
    case ROOT:
        event->operation.rank = rf_otf2_world_root(self, event->id, rf_otf2_take_32(fields));
        break;
    case TYPE:
        event->operation.type = rf_otf2_take_byte(fields);
        break;
    case SENT:
        event->operation.bytes_sent = take_bytes(fields) & RF_UNKNOWN_BYTES;
        break;
    case RECEIVED:
        event->operation.bytes_received = take_bytes(fields) & RF_UNKNOWN_BYTES;
        break;
    case HANDLE:
        event->operation.request = rf_otf2_take_64(fields);
        break;
    case SYNC_LEVEL:
        event->operation.sync_level = rf_otf2_take_32(fields);
        break;
    case GROUP:
        event->operation.group = take_group(self, fields);
        break;
    case PARADIGM:
        event->thread.paradigm = rf_otf2_take_byte(fields);
        break;
    case COUNT:
        event->thread.count = rf_otf2_take_32(fields);
        break;
    case CREATOR:
        event->task.creator = rf_otf2_take_32(fields);
        break;
    case GENERATION:
        event->task.generation = rf_otf2_take_32(fields);
        break;
    case END:
        break;
    }
}

bool rf_otf2_layouts_translate(rf_otf2_translator *self, uint8_t type, rf_otf2_fields *fields,
                               uint64_t time)
{
    rf_event event = {time, layouts[type].kind, RF_NONE, .operation = {.rank = -1}};

    if (event.kind == RF_EVENT_ENTER) {
        return false;
    }
    for (const uint8_t *next = layouts[type].fields; *next != END; next++) {
        take_field(self, (field)*next, fields, &event);
    }
    if (!fields->is_malformed) {
        *rf_batch_add(&self->batch, event.kind, event.id, time) = event;
    }
    return true;
}
