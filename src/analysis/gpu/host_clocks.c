#include "analysis/gpu/host_clocks.h"

#include "analysis/clocks/estimate.h"
#include "base/sort.h"
#include "comm/gather_sorted.h"

/* Fewer kernels than this may have ended apart by chance. */
enum { MIN_KERNELS = 3 };

enum { NAMED, GUESSED, UNKNOWN, USELESS };

/* How far a sequence can be trusted; lower is better. */
static int grade_of(const rf_group_match *match, size_t id)
{
    const rf_sequence *sequence = &match->sequences.items[id];

    if (match->ratings[id].synchronous == 0 || sequence->min_count < sequence->max_count) {
        return USELESS;
    }
    return sequence->is_unknown ? UNKNOWN : sequence->is_guessed ? GUESSED : NAMED;
}

/* By sequence, for the caller to free. Gloo's calls end far apart, so only a violation counts. */
static bool *choose_sequences(const rf_group_match *match)
{
    size_t count = match->sequences.count;
    bool *is_chosen = rf_allocate(count, sizeof *is_chosen);
    bool is_violated = false;
    int best = UNKNOWN;

    for (size_t i = 0; i < count; i++) {
        best = RF_MIN(best, grade_of(match, i));
    }
    for (size_t i = 0; i < count; i++) {
        is_violated |= grade_of(match, i) == best && match->ratings[i].violated > 0;
    }
    for (size_t i = 0; i < count; i++) {
        is_chosen[i] = grade_of(match, i) == best &&
                       (is_violated || (match->sequences.items[i].is_on_gpu &&
                                        match->ratings[i].synchronous >= MIN_KERNELS));
    }
    return is_chosen;
}

/* Collective. Each location's clock, for the caller to free. A rank without a host has its own. */
static uint32_t *number_clocks(const rf_gpu_log *log, rf_map *clocks)
{
    uint32_t *numbers = rf_allocate_ids(log->trace->location_count);
    rf_buffer packed = {0};
    rf_strings hosts = {0};

    for (rf_partition rank = {0}; rf_gpu_log_next_rank(log, &rank);) {
        rf_buffer_append(&packed, &rank, sizeof rank);
        rf_pack_text(&packed, log->trace->locations[rank.first].host);
    }
    rf_comm_allgather(log->comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        rf_partition rank;

        rf_unpack(&rest, &rank, sizeof rank);
        rf_span host = rf_span_of(rf_unpack_text(&rest));
        uint32_t clock = rf_strings_add(
            &hosts, host.length > 0 ? host : (rf_span){(const char *)&rank, sizeof rank});

        rf_map_put(clocks, clock, clock);
        for (size_t location = rank.first; location < rank.end; location++) {
            numbers[location] = clock;
        }
    }
    rf_strings_release(&hosts);
    rf_buffer_release(&packed);
    return numbers;
}

static int compare_samples(const void *first, const void *second)
{
    const rf_clock_sample *a = first;
    const rf_clock_sample *b = second;

    return a->instance != b->instance ? RF_COMPARE(a->instance, b->instance)
                                      : RF_COMPARE(a->rank, b->rank);
}

/* Collective. The first process gets them all. One member of a collective speaks for its host. */
static rf_buffer gather_samples(const rf_group_match *match, const bool *is_chosen,
                                const uint32_t *clocks)
{
    rf_buffer samples = {0};
    rf_group_collective collective;

    for (size_t at = 0; rf_group_match_next(match, NULL, &at, &collective);) {
        const rf_arrival *calls = collective.calls;
        bool is_sample = is_chosen[calls->sequence] && collective.is_synchronous &&
                         rf_clock_evidence_is_sample(calls->number);
        rf_map seen = {0};

        for (size_t i = 0; is_sample && i < collective.sequence->members; i++) {
            rf_clock_sample sample = {calls->sequence << 32 | calls->number,
                                      clocks[calls[i].call.place.location], calls[i].call.start,
                                      calls[i].call.end};

            if (rf_map_get(&seen, (uint64_t)sample.rank) == RF_NONE) {
                rf_map_put(&seen, (uint64_t)sample.rank, 0);
                rf_buffer_append(&samples, &sample, sizeof sample);
            }
        }
        rf_map_release(&seen);
    }
    rf_sort(samples.data, samples.length / sizeof(rf_clock_sample), sizeof(rf_clock_sample),
            compare_samples);
    rf_gather_sorted(match->log->comm, &samples, sizeof(rf_clock_sample), compare_samples);
    return samples;
}

/* Collective. NULL if all would be 0. */
static uint64_t *estimate_shifts(const rf_group_match *match, const bool *is_chosen)
{
    const rf_trace *trace = match->log->trace;
    rf_map clocks = {0};
    uint32_t *numbers = number_clocks(match->log, &clocks);
    rf_buffer samples = gather_samples(match, is_chosen, numbers);
    rf_clock_evidence evidence = rf_clock_evidence_create(trace->ticks_per_second);
    int64_t greatest = INT64_MIN;
    int64_t least = INT64_MAX;

    evidence.samples = (rf_clock_sample *)samples.data;
    evidence.sample_count = samples.length / sizeof *evidence.samples;
    uint64_t *leads = rf_estimate_leads(&evidence, &clocks, clocks.count);

    rf_comm_broadcast(match->log->comm, 0, leads, clocks.count * sizeof *leads);
    for (size_t i = 0; i < clocks.count; i++) {
        greatest = RF_MAX(greatest, (int64_t)leads[i]);
        least = RF_MIN(least, (int64_t)leads[i]);
    }
    uint64_t *shifts = greatest > least ? rf_allocate(trace->location_count, sizeof *shifts) : NULL;

    for (size_t i = 0; shifts && i < trace->location_count; i++) {
        shifts[i] = (uint64_t)greatest - leads[numbers[i]];
    }
    free(leads);
    free(numbers);
    rf_map_release(&clocks);
    rf_clock_evidence_release(&evidence);
    return shifts;
}

/* Collective. */
static bool is_improvement(const rf_group_match *match, const bool *is_chosen,
                           const uint64_t *shifts)
{
    rf_sequence_rating *after = rf_group_match_rate(match, shifts);
    uint64_t fitting_before = 0;
    uint64_t fitting = 0;
    uint64_t confirming = 0;
    uint64_t count = 0;

    for (size_t i = 0; i < match->sequences.count; i++) {
        const rf_sequence *sequence = &match->sequences.items[i];

        if (is_chosen[i]) {
            fitting_before += match->ratings[i].fitting;
            fitting += after[i].fitting;
            confirming += sequence->is_guessed || sequence->is_unknown
                              ? after[i].fitting
                              : sequence->min_count - after[i].violated;
            count += sequence->min_count;
        }
    }
    free(after);
    return fitting >= fitting_before && rf_group_match_is_confirmed(confirming, count);
}

uint64_t *rf_host_clocks_align(const rf_group_match *match)
{
    if (match->sequences.count == 0) {
        return NULL;
    }
    bool *is_chosen = choose_sequences(match);
    uint64_t *shifts = estimate_shifts(match, is_chosen);

    if (shifts && !is_improvement(match, is_chosen, shifts)) {
        free(shifts);
        shifts = NULL;
    }
    free(is_chosen);
    return shifts;
}
