#include "analysis/gpu/group_waits.h"

#include "base/sort.h"
#include "comm/alltoallv.h"

/* The nodes are shared ones. */
typedef struct {
    rf_gpu_place waiter;
    rf_gpu_place cause;
    uint64_t ticks;
    uint64_t guessed_ticks;
} wait_sum;

/* The numbers of an rf_straggler for one location, in ticks. */
typedef struct {
    uint64_t matched;
    uint64_t last;
    uint64_t waited;
    uint64_t caused;
    uint64_t late;
    uint64_t first_late;
} location_sums;

static bool is_trusted(const rf_group_match *match, const rf_group_collective *collective)
{
    const rf_sequence *sequence = collective->sequence;

    if (!sequence->is_guessed && !sequence->is_unknown &&
        sequence->min_count == sequence->max_count) {
        return collective->is_possible;
    }
    return collective->is_possible &&
           rf_group_match_is_confirmed(match->ratings[collective->calls->sequence].fitting,
                                       sequence->min_count);
}

/* Where there is a root, a member that has left before the last one came has not waited for it. */
static uint64_t wait_of(const rf_group_collective *collective, const rf_group_call *call)
{
    uint64_t until = collective->last->call.start;

    return call->end < until && !collective->is_synchronous
               ? 0
               : RF_MIN(until, call->end) - call->start;
}

static void take_collective(const rf_gpu_log *log, const rf_group_collective *collective,
                            location_sums *sums, rf_alltoallv *bag)
{
    const rf_sequence *sequence = collective->sequence;
    rf_gpu_place cause = collective->last->call.place;
    uint64_t caused = 0;

    for (size_t i = 0; i < sequence->members; i++) {
        const rf_group_call *call = &collective->calls[i].call;
        uint64_t ticks = wait_of(collective, call);
        wait_sum wait = {call->place, cause, ticks,
                         sequence->is_guessed || sequence->is_unknown ? ticks : 0};
        size_t owner =
            rf_partition_owner(log->bounds, rf_comm_size(log->comm), call->place.location);

        if (ticks > 0) {
            rf_buffer_append(&bag->to[owner], &wait, sizeof wait);
        }
        sums[call->place.location].matched++;
        sums[call->place.location].waited += ticks;
        caused += ticks;
    }
    location_sums *culprit = &sums[cause.location];
    uint64_t late = caused / RF_MAX(sequence->members - 1, 1);

    culprit->last += caused > 0;
    culprit->caused += caused;
    culprit->late += late;
    culprit->first_late += collective->last->is_first ? late : 0;
}

static uint64_t key_of(rf_gpu_place place)
{
    return rf_map_pair(place.location, place.node);
}

static int compare_waits(const void *first, const void *second)
{
    const wait_sum *a = first;
    const wait_sum *b = second;

    return key_of(a->waiter) != key_of(b->waiter) ? RF_COMPARE(key_of(a->waiter), key_of(b->waiter))
                                                  : RF_COMPARE(key_of(a->cause), key_of(b->cause));
}

static void add_waits(const rf_gpu_log *log, rf_span arrived, const rf_node_ids *nodes,
                      rf_location *locations)
{
    size_t count = arrived.length / sizeof(wait_sum);
    wait_sum *waits = rf_duplicate(arrived.start, count, sizeof *waits);

    rf_sort(waits, count, sizeof *waits, compare_waits);
    for (size_t i = 0; i < count;) {
        wait_sum sum = waits[i];

        while (++i < count && compare_waits(&sum, &waits[i]) == 0) {
            sum.ticks += waits[i].ticks;
            sum.guessed_ticks += waits[i].guessed_ticks;
        }
        const rf_trace_location *late = &log->trace->locations[sum.cause.location];
        rf_waits *list = &locations[sum.waiter.location - log->trace->own_first].waits;
        rf_wait wait = {RF_WAIT_GPU_COLLECTIVE, nodes->own[sum.waiter.node],
                        (rf_cause){late->rank, late->thread, nodes->own[sum.cause.node]},
                        rf_gpu_log_seconds(log, sum.ticks)};

        rf_waits_add(list, wait);
        if (sum.guessed_ticks > 0) {
            wait.kind = RF_WAIT_GUESSED;
            wait.seconds = rf_gpu_log_seconds(log, sum.guessed_ticks);
            rf_waits_add(list, wait);
        }
    }
    free(waits);
}

static uint64_t first_time_of(rf_gpu_log *log, rf_partition rank)
{
    rf_partition starts = rf_gpu_log_find(log, RF_LIST_STARTS, rank);
    uint64_t first = UINT64_MAX;

    for (size_t i = starts.first; i < starts.end; i++) {
        const rf_gpu_period *start = rf_paged_get(&log->lists[RF_LIST_STARTS], i);

        first = RF_MIN(first, start->start);
    }
    return first;
}

static void add_straggler(rf_gpu_log *log, rf_partition rank, const location_sums *sums,
                          rf_rank_tables *tables)
{
    rf_partition calls = rf_gpu_log_find(log, RF_LIST_COLLECTIVES, rank);
    location_sums sum = {0};

    if (calls.first == calls.end) {
        return;
    }
    for (const location_sums *more = sums + rank.first; more < sums + rank.end; more++) {
        sum.matched += more->matched;
        sum.last += more->last;
        sum.waited += more->waited;
        sum.caused += more->caused;
        sum.late += more->late;
        sum.first_late += more->first_late;
    }
    rf_straggler row = {
        .key = {log->trace->locations[rank.first].rank, RF_NONE},
        .matched = sum.matched,
        .unmatched = calls.end - calls.first - sum.matched,
        .last = sum.last,
        .waited = rf_gpu_log_seconds(log, sum.waited),
        .caused = rf_gpu_log_seconds(log, sum.caused),
        .late = rf_gpu_log_seconds(log, sum.late),
        .first_late = rf_gpu_log_seconds(log, sum.first_late),
        .start = rf_trace_seconds(log->trace, first_time_of(log, rank)),
    };

    rf_rank_tables_add(tables, RF_TABLE_STRAGGLERS, &row);
}

void rf_group_waits_add(rf_gpu_log *log, const rf_group_match *match, const rf_node_ids *nodes,
                        rf_location *locations, rf_rank_tables *tables)
{
    if (match->sequences.count == 0) {
        return;
    }
    size_t count = log->trace->location_count;
    location_sums *sums = rf_allocate_zeroed(count, sizeof *sums);
    rf_alltoallv bag = rf_alltoallv_create(log->comm);
    rf_group_collective collective;

    for (size_t at = 0; rf_group_match_next(match, NULL, &at, &collective);) {
        if (is_trusted(match, &collective)) {
            take_collective(log, &collective, sums, &bag);
        }
    }
    add_waits(log, rf_alltoallv_exchange(&bag), nodes, locations);
    rf_comm_sum(log->comm, (uint64_t *)sums, count * sizeof *sums / sizeof(uint64_t));
    for (rf_partition rank = {0}; rf_gpu_log_next_rank(log, &rank);) {
        add_straggler(log, rank, sums, tables);
    }
    rf_alltoallv_release(&bag);
    free(sums);
}
