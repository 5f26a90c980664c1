#include "analysis/waits/notes.h"

#include "parallel/exchange.h"

enum { POOL_PAGE_BITS = 8, POOL_MEMORY = 8 << 20 };

void rf_take_answer(rf_journal *journal, const rf_answer *answer)
{
    rf_entry *entry = rf_entry_to_change(journal, answer->location, answer->index);

    entry->flags |= RF_HAS_PARTNER;
    entry->partner = answer->partner;
    entry->partner_enter = answer->partner_enter;
    if (entry->kind == RF_ENTRY_COLLECTIVE) {
        entry->first_end = answer->first_end;
    }
}

void rf_post_answer(rf_journal *journal, rf_mailbag *bag, const rf_match_note *note,
                    const rf_match_note *partner, uint64_t first_end)
{
    rf_answer answer = {partner->enter, first_end, note->start.location, note->end_index,
                        partner->start};

    if (rf_journal_has(journal, answer.location)) {
        rf_take_answer(journal, &answer);
    } else {
        rf_buffer_append(&bag->to[rf_journal_owner(journal, answer.location)], &answer,
                         sizeof answer);
    }
}

rf_queues rf_queues_create(void)
{
    return (rf_queues){
        .pool = rf_paged_create(sizeof(rf_match_note), POOL_PAGE_BITS, 0, POOL_MEMORY),
        .unused = RF_NONE,
    };
}

void rf_queues_release(rf_queues *queues)
{
    rf_map_release(&queues->last);
    rf_paged_release(&queues->pool);
}

static rf_match_note *note_at(rf_queues *queues, uint32_t place)
{
    return rf_paged_change(&queues->pool, place);
}

static uint32_t take_place(rf_queues *queues)
{
    uint32_t place = queues->unused;

    if (place == RF_NONE) {
        rf_paged_append(&queues->pool);
        return (uint32_t)queues->pool.count - 1;
    }
    queues->unused = note_at(queues, place)->next;
    return place;
}

/* After a fault in the scratch file the rings are broken, so all queues count as empty. */
static rf_map_slot *find_queue(const rf_queues *queues, uint64_t key)
{
    rf_map_slot *queue = queues->last.slots ? rf_map_probe(&queues->last, key) : NULL;

    return queue && queue->id != RF_NONE && queues->pool.fault.status == RF_OK ? queue : NULL;
}

/* `queue` is NULL if it is empty. */
static void push(rf_queues *queues, uint64_t key, rf_map_slot *queue, const rf_match_note *note)
{
    uint32_t place = take_place(queues);
    uint32_t first = place;

    if (queue) {
        rf_match_note *before = note_at(queues, queue->id);

        first = before->next;
        before->next = place;
        queue->id = place;
    } else {
        rf_map_put(&queues->last, key, place);
    }
    rf_match_note *added = note_at(queues, place);

    *added = *note;
    added->next = first;
}

static bool pop(rf_queues *queues, const rf_map_slot *queue, rf_match_note *note)
{
    uint32_t first = note_at(queues, queue->id)->next;
    rf_match_note *taken = note_at(queues, first);
    uint32_t second = taken->next;

    *note = *taken;
    taken->next = queues->unused;
    queues->unused = first;
    if (first == queue->id) {
        rf_map_take(&queues->last, queue->key);
    } else {
        note_at(queues, queue->id)->next = second;
    }
    return queues->pool.fault.status == RF_OK;
}

void rf_queues_push(rf_queues *queues, uint64_t key, const rf_match_note *note)
{
    push(queues, key, find_queue(queues, key), note);
}

bool rf_queues_pop(rf_queues *queues, uint64_t key, rf_match_note *note)
{
    const rf_map_slot *queue = find_queue(queues, key);

    return queue && pop(queues, queue, note);
}

bool rf_queues_meet(rf_queues *queues, uint64_t key, const rf_match_note *note,
                    rf_match_note *other)
{
    rf_map_slot *queue = find_queue(queues, key);

    if (queue && note_at(queues, queue->id)->kind != note->kind) {
        return pop(queues, queue, other);
    }
    push(queues, key, queue, note);
    return false;
}
