#include "analysis/gpu/group_match.h"

#include "base/sort.h"
#include "comm/alltoallv.h"

/* A GPU's times are off by up to 10 us, and kernels that end together do so within 100 us. */
#define CLOCK_NOISE 10e-6
#define END_NOISE 100e-6

/* Or they end within this part of the time that the last one to come needs. */
enum { END_SPREAD_DIVISOR = 4 };

/* As OTF2_CollectiveOp numbers them. */
enum { BROADCAST = 1, GATHER = 2, SCATTER = 4, ALL_REDUCE = 11, REDUCE = 12 };

static bool has_root(uint32_t operation)
{
    return operation == BROADCAST || operation == GATHER || operation == SCATTER ||
           operation == REDUCE;
}

static bool are_alike(const rf_group_call *a, const rf_group_call *b)
{
    return a->operation == b->operation &&
           (a->operation != ALL_REDUCE || a->bytes == b->bytes || a->bytes == 0 || b->bytes == 0);
}

bool rf_group_match_next(const rf_group_match *match, const uint64_t *shifts, size_t *position,
                         rf_group_collective *collective)
{
    if (*position >= match->call_count) {
        return false;
    }
    const rf_trace *trace = match->log->trace;
    const rf_arrival *calls = &match->calls[*position];
    rf_group_collective found = {&match->sequences.items[calls->sequence], calls, calls,
                                 !has_root(calls->call.operation), .is_possible = true};
    uint64_t last_start = 0;
    uint64_t first_end = UINT64_MAX;
    uint64_t last_end = 0;

    for (const rf_arrival *member = calls; member < calls + found.sequence->members; member++) {
        uint64_t shift = shifts ? shifts[member->call.place.location] : 0;

        if (member->call.start + shift > last_start) {
            last_start = member->call.start + shift;
            found.last = member;
        }
        first_end = RF_MIN(first_end, member->call.end + shift);
        last_end = RF_MAX(last_end, member->call.end + shift);
        found.is_possible &= are_alike(&calls->call, &member->call);
    }
    uint64_t spread = rf_trace_ticks(trace, END_NOISE) +
                      (found.last->call.end - found.last->call.start) / END_SPREAD_DIVISOR;

    found.is_synchronous &= found.is_possible;
    found.is_violated =
        found.is_synchronous && last_start > first_end + rf_trace_ticks(trace, CLOCK_NOISE);
    found.is_possible &= !found.is_violated;
    found.fits = found.is_possible && (!found.is_synchronous || !found.sequence->is_on_gpu ||
                                       last_end - first_end <= spread);
    *collective = found;
    *position += found.sequence->members;
    return true;
}

rf_sequence_rating *rf_group_match_rate(const rf_group_match *match, const uint64_t *shifts)
{
    size_t count = match->sequences.count;
    rf_sequence_rating *ratings = rf_allocate_zeroed(count, sizeof *ratings);
    rf_group_collective collective;

    for (size_t at = 0; rf_group_match_next(match, shifts, &at, &collective);) {
        rf_sequence_rating *rating = &ratings[collective.calls->sequence];

        rating->fitting += collective.fits;
        rating->synchronous += collective.is_synchronous;
        rating->violated += collective.is_violated;
    }
    rf_comm_sum(match->log->comm, (uint64_t *)ratings, count * sizeof *ratings / sizeof(uint64_t));
    return ratings;
}

static int compare_calls(const void *first, const void *second)
{
    const rf_arrival *a = first;
    const rf_arrival *b = second;

    if (a->sequence != b->sequence) {
        return RF_COMPARE(a->sequence, b->sequence);
    }
    return a->number != b->number ? RF_COMPARE(a->number, b->number)
                                  : RF_COMPARE(a->call.place.location, b->call.place.location);
}

/* Collective. A member's surplus calls are its last ones, or its first if `skips_first` says so. */
static void gather_calls(rf_group_match *match, const bool *skips_first)
{
    const rf_comm *comm = match->log->comm;
    rf_alltoallv bag = rf_alltoallv_create(comm);

    for (size_t i = 0; i < match->sequences.arrival_count; i++) {
        rf_arrival arrival = match->sequences.arrivals[i];
        const rf_sequence *sequence = &match->sequences.items[arrival.sequence];
        uint64_t skipped = skips_first[arrival.sequence] ? arrival.count - sequence->min_count : 0;

        if (sequence->is_eligible && arrival.number >= skipped &&
            arrival.number - skipped < sequence->min_count) {
            arrival.number -= skipped;
            rf_buffer_append(&bag.to[(arrival.sequence + arrival.number) % rf_comm_size(comm)],
                             &arrival, sizeof arrival);
        }
    }
    rf_span arrived = rf_alltoallv_exchange(&bag);

    free(match->calls);
    free(match->ratings);
    match->call_count = arrived.length / sizeof *match->calls;
    match->calls = rf_duplicate(arrived.start, match->call_count, sizeof *match->calls);
    rf_alltoallv_release(&bag);
    rf_sort(match->calls, match->call_count, sizeof *match->calls, compare_calls);
    match->ratings = rf_group_match_rate(match, NULL);
}

/* Where the members' traces began or ended at different calls, the times tell which it was. */
rf_group_match rf_group_match_create(rf_gpu_log *log, const rf_node_ids *nodes)
{
    rf_group_match match = {log, rf_sequences_find(log, nodes)};
    size_t count = match.sequences.count;
    bool *skips_first = rf_allocate_zeroed(count, sizeof *skips_first);
    bool is_uneven = false;

    gather_calls(&match, skips_first);
    for (size_t i = 0; i < count; i++) {
        skips_first[i] = match.sequences.items[i].min_count < match.sequences.items[i].max_count;
        is_uneven |= skips_first[i];
    }
    if (is_uneven) {
        rf_sequence_rating *before = rf_duplicate(match.ratings, count, sizeof *before);

        gather_calls(&match, skips_first);
        for (size_t i = 0; i < count; i++) {
            skips_first[i] = match.ratings[i].fitting > before[i].fitting;
        }
        gather_calls(&match, skips_first);
        free(before);
    }
    free(skips_first);
    return match;
}

void rf_group_match_release(rf_group_match *match)
{
    rf_sequences_release(&match->sequences);
    free(match->ratings);
    free(match->calls);
    *match = (rf_group_match){0};
}
