#include "analysis/waits/match_record.h"

#include "base/sort.h"
#include "comm/alltoallv.h"

enum { POOL_PAGE_BITS = 8, POOL_MEMORY = 8 << 20, GAP_MASK = 7 };

void rf_match_record_take_answer(rf_comm_log *comm_log, const rf_answer *answer)
{
    rf_comm_entry *entry = rf_comm_log_entry_to_change(comm_log, answer->location, answer->index);

    if (answer->gap != RF_GAP_NONE) {
        entry->gap = answer->gap & GAP_MASK;
        return;
    }
    rf_comm_log_set_partner(entry, answer->partner, answer->partner_enter);
    if (entry->kind == RF_ENTRY_COLLECTIVE) {
        entry->first_end = answer->first_end;
    } else if (entry->kind == RF_ENTRY_TEAM_BEGIN) {
        entry->first_begin = answer->first_end;
    }
}

static void post(rf_comm_log *comm_log, rf_alltoallv *alltoallv, const rf_answer *answer)
{
    if (rf_comm_log_has(comm_log, answer->location)) {
        rf_match_record_take_answer(comm_log, answer);
    } else {
        rf_buffer_append(&alltoallv->to[rf_comm_log_owner(comm_log, answer->location)], answer,
                         sizeof *answer);
    }
}

void rf_match_record_post_answer(rf_comm_log *comm_log, rf_alltoallv *alltoallv,
                                 const rf_match_record *record, const rf_match_record *partner,
                                 uint64_t first_end)
{
    post(comm_log, alltoallv,
         &(rf_answer){partner->enter, first_end, record->start.location, record->end_index,
                      partner->start, RF_GAP_NONE});
}

void rf_match_record_post_gap(rf_comm_log *comm_log, rf_alltoallv *alltoallv,
                              const rf_match_record *record, rf_gap gap)
{
    post(comm_log, alltoallv,
         &(rf_answer){.location = record->start.location, .index = record->end_index, .gap = gap});
}

static int compare_records(const void *first, const void *second)
{
    const rf_match_record *a = first;
    const rf_match_record *b = second;

    if (a->time != b->time) {
        return RF_COMPARE(a->time, b->time);
    }
    return RF_COMPARE(rf_map_pair(a->start.location, a->start.index),
                      rf_map_pair(b->start.location, b->start.index));
}

void rf_match_record_sort(rf_match_record *records, size_t count)
{
    rf_sort(records, count, sizeof *records, compare_records);
}

void rf_match_record_add_dependency(rf_comm_log *comm_log, const rf_match_record *record,
                                    const rf_match_record *needed, bool is_chained)
{
    *(rf_dependency *)rf_paged_append(&comm_log->dependencies) =
        (rf_dependency){needed->start, record->start, record->end_index, is_chained};
}

rf_queues rf_queues_create(void)
{
    return (rf_queues){
        .pool = rf_paged_create(sizeof(rf_match_record), POOL_PAGE_BITS, 0, POOL_MEMORY),
        .unused = RF_NONE,
    };
}

void rf_queues_release(rf_queues *queues)
{
    rf_map_release(&queues->last);
    rf_paged_release(&queues->pool);
}

static rf_match_record *record_at(rf_queues *queues, uint32_t place)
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
    queues->unused = record_at(queues, place)->next;
    return place;
}

/* After a fault in the scratch file the rings are broken, so all queues count as empty. */
static rf_map_slot *find_queue(const rf_queues *queues, uint64_t key)
{
    rf_map_slot *queue = queues->last.slots ? rf_map_probe(&queues->last, key) : NULL;

    return queue && queue->id != RF_NONE && queues->pool.fault.status == RF_OK ? queue : NULL;
}

/* `queue` is NULL if it is empty. */
static void push(rf_queues *queues, uint64_t key, rf_map_slot *queue, const rf_match_record *record)
{
    uint32_t place = take_place(queues);
    uint32_t first = place;

    if (queue) {
        rf_match_record *before = record_at(queues, queue->id);

        first = before->next;
        before->next = place;
        queue->id = place;
    } else {
        rf_map_put(&queues->last, key, place);
    }
    rf_match_record *added = record_at(queues, place);

    *added = *record;
    added->next = first;
}

static bool pop(rf_queues *queues, const rf_map_slot *queue, rf_match_record *record)
{
    uint32_t first = record_at(queues, queue->id)->next;
    rf_match_record *taken = record_at(queues, first);
    uint32_t second = taken->next;

    *record = *taken;
    taken->next = queues->unused;
    queues->unused = first;
    if (first == queue->id) {
        rf_map_take(&queues->last, queue->key);
    } else {
        record_at(queues, queue->id)->next = second;
    }
    return queues->pool.fault.status == RF_OK;
}

void rf_queues_push(rf_queues *queues, uint64_t key, const rf_match_record *record)
{
    push(queues, key, find_queue(queues, key), record);
}

bool rf_queues_pop(rf_queues *queues, uint64_t key, rf_match_record *record)
{
    const rf_map_slot *queue = find_queue(queues, key);

    return queue && pop(queues, queue, record);
}

bool rf_queues_meet(rf_queues *queues, uint64_t key, const rf_match_record *record,
                    rf_match_record *other)
{
    rf_map_slot *queue = find_queue(queues, key);

    if (queue && record_at(queues, queue->id)->kind != record->kind) {
        return pop(queues, queue, other);
    }
    push(queues, key, queue, record);
    return false;
}
