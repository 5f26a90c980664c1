#include "analysis/messages/message_match.h"

#include "analysis/waits/match.h"
#include "analysis/waits/recorder.h"
#include "base/memory.h"

struct rf_message_matches {
    rf_comm_log comm_log;
    size_t location;
    uint32_t next;
};

/* Shows the recorder only the events of messages, as if they lay outside all calls. */
typedef struct {
    rf_recorder *recorder;
    uint64_t latest;
    rf_interval steps[RF_BATCH_EVENTS];
    rf_mark marks[RF_BATCH_EVENTS];
} message_filter;

static bool bears_on_matching(rf_event_kind kind)
{
    return !rf_event_is_enter_or_leave(kind) &&
           (rf_message_matches_cover(kind) || kind == RF_EVENT_SEND_COMPLETE ||
            kind == RF_EVENT_REQUEST_CANCEL);
}

static bool record_messages(void *state, const rf_event *events, size_t count, rf_error *error)
{
    message_filter *self = state;
    const rf_event *end = events + count;
    bool ok = true;

    while (ok && events < end) {
        rf_intervals steps = {self->latest, self->steps, 0, self->marks};

        for (; events < end && steps.count < RF_BATCH_EVENTS; events++) {
            if (bears_on_matching(events->kind)) {
                self->latest = RF_MAX(self->latest, events->time);
                self->steps[steps.count] = (rf_interval){self->latest, RF_NONE, RF_NONE};
                self->marks[steps.count] = (rf_mark){events, steps.count, {0, RF_NONE, RF_NONE}};
                steps.mark_count = ++steps.count;
            }
        }
        ok = steps.count == 0 || rf_recorder_take(self->recorder, &steps, error);
    }
    return ok;
}

static bool record_own_locations(rf_comm_log *comm_log, rf_trace *trace, rf_error *error)
{
    message_filter filter = {rf_recorder_create(comm_log)};
    bool ok = true;

    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        filter.latest = 0;
        rf_recorder_begin(filter.recorder, i);
        ok = rf_trace_read(trace, i, (rf_event_sink){record_messages, &filter}, error);
        rf_recorder_end(filter.recorder);
    }
    rf_recorder_destroy(filter.recorder);
    return ok;
}

rf_message_matches *rf_message_matches_create(const rf_comm *comm, rf_trace *trace, rf_error *error)
{
    rf_message_matches *self = rf_allocate_zeroed(1, sizeof *self);
    rf_clock_evidence evidence = rf_clock_evidence_create(trace->ticks_per_second);
    rf_match_counts counts;

    self->comm_log = rf_comm_log_create(comm, trace);
    self->comm_log.pairs_all_ends = true;
    bool ok = rf_comm_agree(comm, record_own_locations(&self->comm_log, trace, error), error) &&
              rf_match(&self->comm_log, NULL, &counts, &evidence, error);

    rf_clock_evidence_release(&evidence);
    if (!ok) {
        rf_message_matches_destroy(self);
        return NULL;
    }
    return self;
}

void rf_message_matches_destroy(rf_message_matches *matches)
{
    if (matches) {
        rf_comm_log_release(&matches->comm_log);
        free(matches);
    }
}

void rf_message_matches_begin(rf_message_matches *matches, size_t location)
{
    matches->location = location;
    matches->next = 0;
}

/* A message is named by the entry of its send, and a lone end by its own. */
static rf_message_match match_of(rf_message_matches *self, uint32_t index)
{
    const rf_comm_entry *entry = rf_comm_log_entry(&self->comm_log, self->location, index);

    if (entry->kind == RF_ENTRY_POST) {
        index = entry->link;
        entry = rf_comm_log_entry(&self->comm_log, self->location, index);
    }
    bool has_partner = entry->flags & RF_HAS_PARTNER;
    bool is_receive = entry->kind == RF_ENTRY_RECEIVE || entry->kind == RF_ENTRY_REMOTE_RECEIVE;
    rf_partner name =
        has_partner && is_receive ? entry->partner : (rf_partner){(uint32_t)self->location, index};

    return (rf_message_match){
        .id = rf_map_pair(name.location, name.index) + 1,
        .has_other_end = has_partner,
        .time = entry->time,
        .other_time = has_partner ? entry->partner_enter : 0,
        .is_complete = entry->kind != RF_ENTRY_POST && entry->kind != RF_ENTRY_VOID,
    };
}

rf_message_match rf_message_matches_next(rf_message_matches *matches)
{
    rf_comm_log *comm_log = &matches->comm_log;
    size_t location = matches->location;

    while (matches->next < rf_comm_log_index_of(comm_log, location)->entry_count) {
        uint32_t index = matches->next++;

        if (rf_comm_log_entry(comm_log, location, index)->kind != RF_ENTRY_SEND_COMPLETE) {
            return match_of(matches, index);
        }
    }
    /* The input has grown since it was matched. */
    return (rf_message_match){.id = rf_map_pair((uint32_t)location, matches->next++) + 1};
}

bool rf_message_matches_check(const rf_message_matches *matches, rf_error *error)
{
    return rf_comm_log_check(&matches->comm_log, error);
}
