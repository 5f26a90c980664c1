#include "analysis/slow_ranks.h"

#include "base/memory.h"

/* A rank is a victim if it waits at least this part of what the worst one does. */
enum { VICTIM_ONE_IN = 4 };

/* A host is to blame only if all its ranks are slow, and no slow rank lives elsewhere. */
static void blame_hosts(const rf_census *census, const rf_workers *workers, rf_slow_ranks *slow)
{
    rf_strings hosts = {0};
    const char *first_host = NULL;
    bool is_explained = true;

    for (size_t i = 0; i < workers->count; i++) {
        const rf_location_facts *facts = &census->locations[workers->locations[i]];

        if (rf_ranges_contain(&slow->ranks, facts->rank)) {
            rf_strings_add(&hosts, rf_span_of(facts->host));
            first_host = first_host ? first_host : facts->host;
            is_explained &= *facts->host != '\0';
        }
    }
    for (size_t i = 0; i < workers->count; i++) {
        const rf_location_facts *facts = &census->locations[workers->locations[i]];

        is_explained &= rf_ranges_contain(&slow->ranks, facts->rank) ||
                        rf_strings_find(&hosts, rf_span_of(facts->host)) == RF_NONE;
    }
    if (is_explained) {
        slow->host_count = hosts.count;
        slow->first_host = first_host;
    }
    rf_strings_release(&hosts);
}

/* The slow ones are those nearer to the slowest than to the mean. */
rf_slow_ranks rf_find_slow_ranks(const rf_census *census, const rf_workers *workers,
                                 const double *seconds)
{
    rf_slow_ranks slow = {0};
    double sum = 0;

    for (size_t i = 0; i < workers->count; i++) {
        sum += seconds[i];
        slow.slowest = seconds[i] > seconds[slow.slowest] ? i : slow.slowest;
    }
    slow.excess = seconds[slow.slowest] - sum / (double)workers->count;
    for (size_t i = 0; i < workers->count; i++) {
        int32_t rank = census->locations[workers->locations[i]].rank;

        if (seconds[i] > seconds[slow.slowest] - slow.excess / 2) {
            rf_ranges_add(&slow.ranks, rank, rank);
            slow.mean += seconds[i];
            slow.count++;
        } else {
            slow.others_mean += seconds[i];
        }
    }
    if (slow.count == 0 || slow.count == workers->count) {
        slow.count = 0;
        return slow;
    }
    slow.mean /= (double)slow.count;
    slow.others_mean /= (double)(workers->count - slow.count);
    blame_hosts(census, workers, &slow);
    return slow;
}

static bool is_caused_by(const rf_location *location, const rf_wait *wait,
                         const rf_ranges *culprits)
{
    return rf_wait_is_idle(wait->kind) && wait->cause.rank >= 0 &&
           rf_ranges_contain(culprits, wait->cause.rank) &&
           !rf_ranges_contain(culprits, location->facts.rank);
}

static size_t place_of(const rf_profile *profile, const rf_wait *wait)
{
    return (size_t)profile->tree.nodes[wait->node].region * RF_WAIT_KIND_COUNT + wait->kind;
}

/*
 * Collective. The region and kind with the most waiting, as place_of() numbers them. Messages count
 * double: a delay reaches the neighbours first, and everybody else only through them.
 */
static size_t find_worst_place(const rf_comm *comm, const rf_profile *profile,
                               const rf_ranges *culprits)
{
    size_t count = profile->regions.count * RF_WAIT_KIND_COUNT;
    uint64_t *sums = rf_allocate_zeroed(count, sizeof *sums);
    size_t worst = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *wait = &location->waits.items[j];

            if (is_caused_by(location, wait, culprits)) {
                sums[place_of(profile, wait)] += rf_wait_nanoseconds(wait);
            }
        }
    }
    rf_comm_sum(comm, sums, count);
    for (size_t place = 0; place < count; place++) {
        sums[place] *= place % RF_WAIT_KIND_COUNT <= RF_WAIT_LATE_RECEIVER ? 2 : 1;
        worst = sums[place] > sums[worst] ? place : worst;
    }
    free(sums);
    return worst;
}

rf_victims rf_find_victims(const rf_comm *comm, const rf_summary *summary,
                           const rf_ranges *culprits)
{
    const rf_profile *profile = &summary->profile;
    rf_victims victims = {0};

    if (!profile->course.has_waits) {
        return victims;
    }
    size_t place = find_worst_place(comm, profile, culprits);
    uint64_t *sums = rf_allocate_zeroed(summary->census.count, sizeof *sums);
    uint64_t most = 0;
    uint64_t total = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        for (size_t j = 0; j < location->waits.count; j++) {
            const rf_wait *wait = &location->waits.items[j];

            if (is_caused_by(location, wait, culprits) && place_of(profile, wait) == place) {
                sums[profile->first_location + i] += rf_wait_nanoseconds(wait);
            }
        }
    }
    rf_comm_sum(comm, sums, summary->census.count);
    for (size_t i = 0; i < summary->census.count; i++) {
        most = RF_MAX(most, sums[i]);
    }
    for (size_t i = 0; i < summary->census.count; i++) {
        int32_t rank = summary->census.locations[i].rank;

        if (sums[i] > most / VICTIM_ONE_IN) {
            rf_ranges_add(&victims.ranks, rank, rank);
            total += sums[i];
        }
    }
    victims.seconds = (double)total / 1e9;
    victims.region = (uint32_t)(place / RF_WAIT_KIND_COUNT);
    victims.kind = (rf_wait_kind)(place % RF_WAIT_KIND_COUNT);
    free(sums);
    return victims;
}
