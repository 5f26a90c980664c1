#include "analysis/waits/probes.h"

#include "base/memory.h"

/* A receive is compared with this many of the probes before it. */
enum { REMEMBERED_PROBES = 64 };

/* A probe that is known only by its region. */
typedef struct {
    uint32_t index;
    uint64_t enter;
    uint64_t latest_send; /* a message that was sent after this cannot be the one that it found */
    uint64_t sent;
    bool has_message;
    bool is_settled;
} bare_probe;

typedef struct {
    bare_probe items[REMEMBERED_PROBES]; /* a ring */
    size_t count;
} recent_probes;

static bool starts_receive(const rf_comm_entry *entry)
{
    return entry->flags & RF_STARTS_MESSAGE &&
           (entry->kind == RF_ENTRY_POST || entry->kind == RF_ENTRY_RECEIVE);
}

static uint64_t channel_of(rf_map *senders, const rf_envelope *envelope)
{
    uint64_t sender = rf_map_pair((uint32_t)envelope->peer, envelope->communicator);

    return rf_map_pair(rf_map_number(senders, sender), envelope->tag);
}

/* Going backwards, the receive that was seen last on a channel is the next to be posted on it. */
void rf_probes_link(rf_comm_log *comm_log, size_t location)
{
    const rf_location_index *index = rf_comm_log_index_of(comm_log, location);
    rf_map senders = {0};
    rf_map next_receives = {0};

    for (uint32_t i = index->has_probes ? index->entry_count : 0; i-- > 0;) {
        rf_comm_entry entry = *rf_comm_log_entry(comm_log, location, i);

        if (starts_receive(&entry)) {
            rf_map_put(&next_receives, channel_of(&senders, &entry.envelope), entry.link);
        } else if (entry.kind == RF_ENTRY_PROBE && !(entry.flags & RF_IS_GUESSED)) {
            rf_comm_log_entry_to_change(comm_log, location, i)->link =
                rf_map_get(&next_receives, channel_of(&senders, &entry.envelope));
        }
    }
    rf_map_release(&senders);
    rf_map_release(&next_receives);
}

static void copy_partner(rf_comm_log *comm_log, size_t location, uint32_t receive, uint32_t probe)
{
    rf_comm_entry from = *rf_comm_log_entry(comm_log, location, receive);

    if (from.flags & RF_HAS_PARTNER) {
        rf_comm_entry *to = rf_comm_log_entry_to_change(comm_log, location, probe);

        rf_comm_log_set_partner(to, from.partner, from.partner_enter);
        to->link = receive;
        to->gap = RF_GAP_NONE;
    }
}

/*
 * The message belongs to the earliest probe that can have found it and has none yet. Where posts
 * are not recorded, the receive may be older than the probe, so a message that was sent later
 * during the probe replaces it.
 */
static bare_probe *find_probe(recent_probes *recent, uint64_t sent)
{
    bare_probe *found = NULL;

    for (size_t age = 1; age <= RF_MIN(recent->count, REMEMBERED_PROBES); age++) {
        bare_probe *probe = &recent->items[(recent->count - age) % REMEMBERED_PROBES];

        if (probe->latest_send < sent) {
            break;
        }
        if (!probe->has_message ||
            (!probe->is_settled && sent > RF_MAX(probe->sent, probe->enter))) {
            found = probe;
        }
    }
    return found;
}

static void offer_receive(rf_comm_log *comm_log, size_t location, const rf_comm_entry *start,
                          recent_probes *recent)
{
    const rf_comm_entry *receive = rf_comm_log_entry(comm_log, location, start->link);
    bare_probe *probe =
        receive->flags & RF_HAS_PARTNER ? find_probe(recent, receive->partner_enter) : NULL;

    if (probe) {
        probe->sent = receive->partner_enter;
        probe->has_message = true;
        probe->is_settled = !(start->flags & RF_POST_UNKNOWN);
        copy_partner(comm_log, location, start->link, probe->index);
    }
}

void rf_probes_resolve(rf_comm_log *comm_log, size_t location)
{
    const rf_location_index *index = rf_comm_log_index_of(comm_log, location);
    recent_probes recent = {0};

    for (uint32_t i = 0; index->has_probes && i < index->entry_count; i++) {
        rf_comm_entry entry = *rf_comm_log_entry(comm_log, location, i);

        if (starts_receive(&entry)) {
            offer_receive(comm_log, location, &entry, &recent);
        } else if (entry.kind == RF_ENTRY_PROBE && entry.flags & RF_IS_GUESSED) {
            recent.items[recent.count++ % REMEMBERED_PROBES] = (bare_probe){
                i, entry.enter, rf_comm_log_latest_cause(comm_log, entry.enter, entry.leave)};
        } else if (entry.kind == RF_ENTRY_PROBE && entry.link != RF_NONE) {
            copy_partner(comm_log, location, entry.link, i);
        }
    }
}
