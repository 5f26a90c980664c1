#include "analysis/diagnose/root_causes.h"

#include "base/memory.h"
#include "base/sort.h"
#include "comm/alltoallv.h"
#include "comm/gather_sorted.h"

/* In whole nanoseconds, which add up to the same in any order. */
typedef struct {
    uint32_t node;
    int32_t rank;
    int32_t thread;
    uint64_t direct;
    uint64_t indirect;
    uint64_t idle;
} cost;

static void add_cost(cost *sum, const cost *part)
{
    sum->direct += part->direct;
    sum->indirect += part->indirect;
    sum->idle += part->idle;
}

/* Waiting decides; idle threads only where there is none. */
static bool is_larger(const cost *a, const cost *b)
{
    uint64_t a_waiting = a->direct + a->indirect;
    uint64_t b_waiting = b->direct + b->indirect;

    return a_waiting != b_waiting ? a_waiting > b_waiting : a->idle > b->idle;
}

static void post_costs(const rf_location *location, rf_alltoallv *alltoallv)
{
    for (size_t i = 0; i < location->waits.count; i++) {
        const rf_wait *wait = &location->waits.items[i];
        cost part = {wait->node, location->facts.rank, location->facts.thread};

        if (!rf_wait_is(wait->kind, RF_IS_DELAY) || wait->kind == RF_WAIT_UNATTRIBUTED) {
            continue;
        }
        if (!rf_delay_is_waiting(wait->kind)) {
            part.idle = rf_wait_nanoseconds(wait);
        } else if (rf_delay_is_long_term(wait->kind)) {
            part.indirect = rf_wait_nanoseconds(wait);
        } else {
            part.direct = rf_wait_nanoseconds(wait);
        }
        rf_buffer_append(&alltoallv->to[part.node % rf_comm_size(alltoallv->comm)], &part,
                         sizeof part);
    }
}

static uint64_t key_of_cost(const void *item)
{
    const cost *part = item;

    return rf_map_pair(part->node, (uint32_t)part->rank);
}

static int compare_costs(const void *a, const void *b)
{
    return key_of_cost(a) != key_of_cost(b)
               ? RF_COMPARE(key_of_cost(a), key_of_cost(b))
               : RF_COMPARE(((const cost *)a)->thread, ((const cost *)b)->thread);
}

/* Adds up the costs of one node and rank, moving `at` past them. It names the largest thread. */
static cost take_rank(const cost **at, const cost *end)
{
    const cost *first = *at;
    cost rank = {first->node, first->rank, first->thread};
    cost largest = rank;

    while (*at < end && key_of_cost(*at) == key_of_cost(first)) {
        cost thread = {first->node, first->rank, (*at)->thread};

        for (; *at < end && compare_costs(*at, &thread) == 0; ++*at) {
            add_cost(&thread, *at);
        }
        add_cost(&rank, &thread);
        largest = is_larger(&thread, &largest) ? thread : largest;
    }
    rank.thread = largest.thread;
    return rank;
}

static rf_root_cause take_node(const cost **at, const cost *end)
{
    cost total = take_rank(at, end);
    cost largest = total;
    uint32_t rank_count = 1;

    for (; *at < end && (*at)->node == total.node; rank_count++) {
        cost rank = take_rank(at, end);

        add_cost(&total, &rank);
        largest = is_larger(&rank, &largest) ? rank : largest;
    }
    return (rf_root_cause){
        .node = total.node,
        .rank_count = rank_count,
        .direct = (double)total.direct / 1e9,
        .indirect = (double)total.indirect / 1e9,
        .idle = (double)total.idle / 1e9,
        .rank = largest.rank,
        .thread = largest.thread,
        .rank_direct = (double)largest.direct / 1e9,
        .rank_indirect = (double)largest.indirect / 1e9,
    };
}

static int compare_causes(const void *first, const void *second)
{
    const rf_root_cause *a = first;
    const rf_root_cause *b = second;
    double a_waiting = a->direct + a->indirect;
    double b_waiting = b->direct + b->indirect;

    return a_waiting != b_waiting ? RF_COMPARE(b_waiting, a_waiting) : RF_COMPARE(a->node, b->node);
}

void rf_root_causes_find(const rf_comm *comm, const rf_profile *profile, rf_diagnosis *diagnosis)
{
    rf_alltoallv alltoallv = rf_alltoallv_create(comm);
    rf_buffer causes = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        post_costs(&profile->locations[i], &alltoallv);
    }
    size_t count = rf_alltoallv_exchange(&alltoallv).length / sizeof(cost);
    const cost *costs = (const cost *)alltoallv.incoming.data;

    rf_sort_by_key(alltoallv.incoming.data, count, sizeof(cost), key_of_cost, compare_costs);
    for (const cost *at = costs; count > 0 && at < costs + count;) {
        rf_root_cause cause = take_node(&at, costs + count);

        rf_buffer_append(&causes, &cause, sizeof cause);
    }
    rf_alltoallv_release(&alltoallv);
    rf_sort(causes.data, causes.length / sizeof(rf_root_cause), sizeof(rf_root_cause),
            compare_causes);
    rf_gather_sorted(comm, &causes, sizeof(rf_root_cause), compare_causes);
    diagnosis->root_causes = (rf_root_cause *)causes.data;
    diagnosis->root_cause_count = causes.length / sizeof(rf_root_cause);
}
