#include "analysis/findings/victims.h"

#include "analysis/findings/phrases.h"
#include "base/memory.h"
#include "base/units.h"

/* A rank is a victim if it waits at least this part of what the worst one does. */
enum { VICTIM_ONE_IN = 4 };

/* The waiting in each region is summed apart for these. */
enum { IN_COLLECTIVES, IN_MESSAGES, GUESSED, SLOT_COUNT };

/* The region of the call times SLOT_COUNT, plus the slot; SIZE_MAX if the culprits are no cause. */
static size_t place_of(const rf_finder *finder, const rf_ranges *culprits,
                       const rf_location *location, const rf_wait *wait)
{
    bool is_guessed = wait->kind == RF_WAIT_GUESSED;

    if (!(is_guessed || rf_wait_is(wait->kind, RF_BETWEEN_RANKS)) || wait->cause.rank < 0 ||
        !rf_ranges_contain(culprits, wait->cause.rank) ||
        rf_ranges_contain(culprits, location->facts.rank)) {
        return SIZE_MAX;
    }
    size_t region = rf_finder_region_of(finder, rf_phrase_call_of(&finder->workload, wait->node));
    size_t slot = rf_wait_is(wait->kind, RF_IN_MESSAGE) ? IN_MESSAGES : IN_COLLECTIVES;

    return region * SLOT_COUNT + (is_guessed ? GUESSED : slot);
}

/*
 * Collective. Sums the waiting by place; or, if `only` is a place, that of this one by location.
 * The caller frees the sums.
 */
static uint64_t *sum_waiting(const rf_finder *finder, const rf_ranges *culprits, size_t only)
{
    const rf_profile *profile = &finder->summary->profile;
    size_t count = only == SIZE_MAX ? profile->regions.count * SLOT_COUNT
                                    : finder->summary->location_table.count;
    uint64_t *sums = rf_allocate_zeroed(count, sizeof *sums);

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *wait = &location->waits.items[j];
            size_t place = place_of(finder, culprits, location, wait);

            if (place != SIZE_MAX && (only == SIZE_MAX || only == place)) {
                sums[only == SIZE_MAX ? place : profile->first_location + i] +=
                    rf_wait_nanoseconds(wait);
            }
        }
    }
    rf_comm_sum(finder->comm, sums, count);
    return sums;
}

/* Messages count double: a delay reaches the neighbours first, and all others through them. */
static size_t find_worst_place(const uint64_t *sums, size_t count)
{
    static const uint64_t weights[SLOT_COUNT] = {[IN_COLLECTIVES] = 1, [IN_MESSAGES] = 2};
    size_t worst = 0;

    for (size_t place = 0; place < count; place++) {
        if (sums[place] * weights[place % SLOT_COUNT] > sums[worst] * weights[worst % SLOT_COUNT]) {
            worst = place;
        }
    }
    return worst;
}

/* Collective. Returns the seconds for which the victims wait. */
static double find_victims(const rf_finder *finder, const rf_ranges *culprits, size_t place,
                           rf_ranges *victims)
{
    const rf_location_table *location_table = &finder->summary->location_table;
    uint64_t *sums = sum_waiting(finder, culprits, place);
    uint64_t most = 0;
    uint64_t total = 0;

    for (size_t i = 0; i < location_table->count; i++) {
        most = RF_MAX(most, sums[i]);
    }
    for (size_t i = 0; i < location_table->count; i++) {
        int32_t rank = location_table->locations[i].rank;

        if (sums[i] > most / VICTIM_ONE_IN) {
            rf_ranges_add(victims, rank, rank);
            total += sums[i];
        }
    }
    free(sums);
    return (double)total / 1e9;
}

static bool is_in_slot(rf_delay_family family, bool is_in_messages)
{
    if (family == RF_DELAY_LATE_SENDER || family == RF_DELAY_LATE_RECEIVER) {
        return is_in_messages;
    }
    return !is_in_messages && family != RF_DELAY_OMP_BARRIER && family != RF_DELAY_OMP_LOCK &&
           family != RF_DELAY_OMP_IDLE;
}

/*
 * Collective. Returns whether the draft's region caused a good part of some waiting for its ranks.
 * Those may also be late because of other regions, or because they waited themselves.
 */
static bool is_caused_by_region(const rf_finder *finder, const rf_draft *draft, bool is_in_messages,
                                double seconds)
{
    enum { ALL_COSTS, OF_REGION };
    const rf_profile *profile = &finder->summary->profile;
    uint64_t sums[] = {0, 0};

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        bool is_culprit = rf_ranges_contain(&draft->culprits, location->facts.rank);

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *cost = &location->waits.items[j];

            if (rf_wait_is(cost->kind, RF_IS_DELAY) && cost->kind != RF_WAIT_UNATTRIBUTED) {
                sums[ALL_COSTS] += rf_wait_nanoseconds(cost);
                sums[OF_REGION] +=
                    is_culprit && rf_finder_region_of(finder, cost->node) == draft->region &&
                            is_in_slot(rf_delay_family_of(cost->kind), is_in_messages)
                        ? rf_wait_nanoseconds(cost)
                        : 0;
            }
        }
    }
    rf_comm_sum(finder->comm, sums, RF_COUNT_OF(sums));
    /* Old summaries have no delay costs. */
    return draft->region == RF_NONE || sums[ALL_COSTS] == 0 ||
           (double)sums[OF_REGION] / 1e9 > seconds / 3;
}

void rf_victims_describe(const rf_finder *finder, rf_draft *draft, bool is_singular)
{
    const rf_profile *profile = &finder->summary->profile;

    if (!profile->trace_stats.has_waits) {
        return;
    }
    uint64_t *sums = sum_waiting(finder, &draft->culprits, SIZE_MAX);
    size_t place = find_worst_place(sums, profile->regions.count * SLOT_COUNT);
    size_t region = place / SLOT_COUNT;
    rf_ranges victims = {0};
    double seconds = find_victims(finder, &draft->culprits, place, &victims);
    bool is_alone = rf_ranges_size(&victims) == 1;
    rf_buffer *out = &draft->text;

    if (rf_finder_matters(finder, seconds, RF_MIN_SHARE) &&
        is_caused_by_region(finder, draft, place % SLOT_COUNT == IN_MESSAGES, seconds)) {
        rf_buffer_append_text(out, ", and ");
        if (place % SLOT_COUNT == IN_MESSAGES) {
            rf_buffer_print(out, "%s neighbour%s", is_singular ? "its" : "their",
                            is_alone ? "" : "s");
            rf_phrase_numbers(" (rank", &victims, out);
            rf_buffer_append_text(out, ")");
        } else {
            rf_phrase_numbers("rank", &victims, out);
        }
        rf_buffer_print(out, " wait%s for %s, %s%s in ", is_alone ? "s" : "",
                        is_singular ? "it" : "them", rf_units_label_seconds(seconds).text,
                        is_alone ? "" : " in all,");
        rf_phrase_region(&finder->workload, (uint32_t)region, out);
        rf_buffer_append_text(out, sums[region * SLOT_COUNT + GUESSED] > 0 ? RF_GUESSED_MARK : "");
    }
    rf_ranges_release(&victims);
    free(sums);
}
