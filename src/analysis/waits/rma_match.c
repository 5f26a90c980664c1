#include "analysis/waits/rma_match.h"

#include "base/memory.h"

void rf_rma_match_release(rf_rma_matcher *self)
{
    rf_map_release(&self->pairs);
    rf_map_release(&self->targets);
    free(self->unlocks);
}

static bool is_at_target(rf_comm_entry_kind kind)
{
    return kind == RF_ENTRY_WIN_POST || kind == RF_ENTRY_WIN_WAIT;
}

int32_t rf_rma_match_target(const rf_comm_entry *entry, int32_t own_rank)
{
    if (is_at_target(entry->kind)) {
        return own_rank;
    }
    return entry->kind == RF_ENTRY_WIN_START || entry->kind == RF_ENTRY_WIN_COMPLETE ||
                   entry->kind == RF_ENTRY_WIN_UNLOCK
               ? entry->envelope.peer
               : -1;
}

static void answer_wait(rf_rma_matcher *self, rf_match_record wait, rf_match_record complete)
{
    rf_match_record_post_answer(self->comm_log, self->answers, &wait, &complete, 0);
    wait.end_index++;
    complete.enter = complete.done;
    rf_match_record_post_answer(self->comm_log, self->answers, &wait, &complete, 0);
}

static void match_epoch(rf_rma_matcher *self, const rf_match_record *record)
{
    bool at_target = is_at_target(record->kind);
    bool opens = record->kind == RF_ENTRY_WIN_POST || record->kind == RF_ENTRY_WIN_START;
    uint32_t origin = (uint32_t)(at_target ? record->envelope.peer : record->rank);
    uint32_t target = (uint32_t)(at_target ? record->rank : record->envelope.peer);
    uint32_t pair = rf_map_number(&self->pairs, rf_map_pair(origin, target));
    uint64_t channel = rf_map_pair(2 * pair + opens, record->envelope.communicator);
    rf_match_record other;

    if (!rf_queues_meet(self->queues, channel, record, &other)) {
        return;
    }
    const rf_match_record *of_target = at_target ? record : &other;
    const rf_match_record *of_origin = at_target ? &other : record;

    if (opens) {
        rf_match_record_post_answer(self->comm_log, self->answers, of_origin, of_target, 0);
    } else {
        answer_wait(self, *of_target, *of_origin);
    }
}

static void keep_later(rf_match_record *last, const rf_match_record *unlock)
{
    if (last->kind == RF_ENTRY_VOID || unlock->enter > last->enter) {
        *last = *unlock;
    }
}

/* No record says when a lock was granted, but the order of the unlocks tells who had it before. */
static void match_lock(rf_rma_matcher *self, const rf_match_record *unlock)
{
    const rf_envelope *envelope = &unlock->envelope;
    bool is_exclusive = envelope->tag != 0;
    size_t known = self->targets.count;
    uint32_t place = rf_map_number(&self->targets,
                                   rf_map_pair(envelope->communicator, (uint32_t)envelope->peer));

    if (place == known) {
        RF_RESERVE(self->unlocks, self->unlock_capacity, known + 1);
        self->unlocks[place] = (rf_last_unlocks){0};
    }
    rf_last_unlocks *last = &self->unlocks[place];
    const rf_match_record *before = is_exclusive ? &last->any : &last->exclusive;

    if (before->kind != RF_ENTRY_VOID) {
        rf_match_record_post_answer(self->comm_log, self->answers, unlock, before, 0);
    }
    keep_later(&last->any, unlock);
    if (is_exclusive) {
        keep_later(&last->exclusive, unlock);
    }
}

void rf_rma_match_take(rf_rma_matcher *self, const rf_match_record *record)
{
    if (record->kind == RF_ENTRY_WIN_UNLOCK) {
        match_lock(self, record);
    } else {
        match_epoch(self, record);
    }
}

/* The first entry from `low` on whose time is not before `time`, or the number of entries. */
static uint32_t first_entry_from(rf_comm_log *comm_log, size_t location, uint32_t low,
                                 uint64_t time)
{
    for (uint32_t high = rf_comm_log_index_of(comm_log, location)->entry_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;

        if (rf_comm_log_entry(comm_log, location, middle)->time < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_later_call_of(const rf_comm_entry *entry, uint32_t epoch)
{
    return entry->link == epoch &&
           (entry->kind == RF_ENTRY_WIN_TRANSFER || entry->kind == RF_ENTRY_WIN_COMPLETE ||
            entry->kind == RF_ENTRY_WIN_UNLOCK);
}

/* The entry of the epoch's call that was running at `time`, or RF_NONE. */
static uint32_t find_blocked_call(rf_comm_log *comm_log, size_t location, uint32_t epoch,
                                  uint64_t time)
{
    const rf_comm_entry *entry = rf_comm_log_entry(comm_log, location, epoch);
    uint32_t count = rf_comm_log_index_of(comm_log, location)->entry_count;

    if (time <= rf_comm_log_latest_cause(comm_log, entry->enter, entry->leave)) {
        return epoch;
    }
    uint32_t next = first_entry_from(comm_log, location, epoch + 1, time);

    /* A call's record may lie before that time or after it. */
    for (uint32_t i = next - 1; i <= next && i < count; i++) {
        entry = rf_comm_log_entry(comm_log, location, i);
        if (is_later_call_of(entry, epoch) && entry->enter < time &&
            time <= rf_comm_log_latest_cause(comm_log, entry->enter, entry->leave)) {
            return i;
        }
    }
    return RF_NONE;
}

/* Returns the index after the entries of the call that opens the epoch. */
static uint32_t place_wait(rf_comm_log *comm_log, size_t location, uint32_t epoch)
{
    uint32_t count = rf_comm_log_index_of(comm_log, location)->entry_count;
    rf_comm_entry latest = {0};
    uint32_t end = epoch;

    for (bool has_more = true; has_more;) {
        const rf_comm_entry *entry = rf_comm_log_entry(comm_log, location, end++);

        if (entry->flags & RF_HAS_PARTNER && entry->partner_enter >= latest.partner_enter) {
            latest = *entry;
        }
        has_more = entry->kind == RF_ENTRY_WIN_START && !(entry->flags & RF_ENDS_CALL) &&
                   end < count &&
                   rf_comm_log_entry(comm_log, location, end)->kind == RF_ENTRY_WIN_START;
    }
    uint32_t blocked = latest.flags & RF_HAS_PARTNER
                           ? find_blocked_call(comm_log, location, epoch, latest.partner_enter)
                           : RF_NONE;

    for (uint32_t i = epoch; i < end; i++) {
        rf_comm_entry *entry = rf_comm_log_entry_to_change(comm_log, location, i);

        if (entry->flags & RF_HAS_PARTNER && blocked != RF_NONE && end - epoch > 1) {
            *(rf_dependency *)rf_paged_append(&comm_log->dependencies) =
                (rf_dependency){entry->partner, {(uint32_t)location, i}, blocked};
        }
        entry->flags &= (uint8_t)~RF_HAS_PARTNER;
    }
    if (blocked != RF_NONE) {
        rf_comm_entry *entry = rf_comm_log_entry_to_change(comm_log, location, blocked);

        rf_comm_log_set_partner(entry, latest.partner, latest.partner_enter);
        entry->pattern = latest.kind == RF_ENTRY_WIN_LOCK ? RF_PATTERN_LOCK : RF_PATTERN_ACCESS;
    }
    return end;
}

void rf_rma_match_place_waits(rf_comm_log *comm_log, size_t location)
{
    uint32_t count = rf_comm_log_index_of(comm_log, location)->entry_count;

    for (uint32_t i = 0; comm_log->trace->window_count > 0 && i < count;) {
        rf_comm_entry_kind kind = rf_comm_log_entry(comm_log, location, i)->kind;

        i = kind == RF_ENTRY_WIN_START || kind == RF_ENTRY_WIN_LOCK
                ? place_wait(comm_log, location, i)
                : i + 1;
    }
}
