#include "model/summary.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

void rf_statistics_release(rf_statistics *statistics)
{
    free(statistics->sums);
    free(statistics->spreads);
    *statistics = (rf_statistics){0};
}

void rf_census_release(rf_census *census)
{
    free(census->locations);
    free(census->totals);
    free(census->has_values);
    rf_strings_release(&census->hosts);
    *census = (rf_census){0};
}

size_t rf_census_population(const rf_census *census)
{
    size_t population = 0;

    for (size_t i = 0; i < census->count; i++) {
        population += census->has_values[i];
    }
    return population;
}

int64_t rf_census_find(const rf_census *census, int32_t rank, int32_t thread)
{
    uint64_t wanted = rf_location_key(rank, thread);

    for (size_t low = 0, high = census->count; low < high;) {
        size_t middle = (low + high) / 2;
        const rf_location_facts *facts = &census->locations[middle];
        uint64_t key = rf_location_key(facts->rank, facts->thread);

        if (key == wanted) {
            return (int64_t)middle;
        }
        if (key < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return -1;
}

void rf_summary_release(rf_summary *summary)
{
    rf_profile_release(&summary->profile);
    rf_census_release(&summary->census);
    rf_statistics_release(&summary->regions);
    rf_statistics_release(&summary->tree);
    free(summary->clusters);
    rf_diagnosis_release(&summary->diagnosis);
    *summary = (rf_summary){0};
}

double rf_summary_total(const rf_summary *summary, size_t metric)
{
    const rf_regions *regions = &summary->profile.regions;
    double total = 0;

    for (size_t region = 0; region < regions->count; region++) {
        if (regions->items[region].additive) {
            total += rf_exclusive_of(&summary->regions, region, metric)->sum;
        }
    }
    return total;
}

uint32_t *rf_summary_heaviest(const rf_summary *summary, size_t most)
{
    const rf_regions *regions = &summary->profile.regions;
    double *sums = rf_allocate(regions->count, sizeof *sums);

    for (size_t region = 0; region < regions->count; region++) {
        sums[region] = regions->items[region].additive
                           ? rf_exclusive_of(&summary->regions, region, 0)->sum
                           : NAN;
    }
    uint32_t *order = rf_sort_order_highest(sums, regions->count, most);

    free(sums);
    return order;
}

rf_ranges rf_summary_cluster_ranks(const rf_summary *summary, size_t cluster)
{
    rf_ranges ranks = {0};

    for (size_t i = 0; i < summary->census.count; i++) {
        const rf_location_facts *location = &summary->census.locations[i];

        if (location->cluster == (int32_t)cluster) {
            rf_ranges_add(&ranks, location->rank, location->rank);
        }
    }
    return ranks;
}

bool rf_summary_is_mostly_overhead(const rf_summary *summary, uint32_t region)
{
    double removed = summary->regions.sums[region].inclusive_overhead;

    return removed > 0 && removed > rf_inclusive_of(&summary->regions, region, 0)->sum;
}

bool rf_find_metric(const rf_summary *summary, const char *name, size_t *metric, rf_error *error)
{
    const rf_metrics *metrics = &summary->profile.metrics;
    rf_buffer names = {0};

    *metric = name ? rf_metrics_find(metrics, name) : 0;
    for (size_t i = 0; name && *metric == RF_NONE && i < metrics->count; i++) {
        *metric = strcasecmp(metrics->items[i].name, name) == 0 ? i : RF_NONE;
        rf_buffer_print(&names, "%s%s", i > 0 ? ", " : "", metrics->items[i].name);
    }
    if (*metric == RF_NONE) {
        rf_error_set(error, RF_WRONG_USAGE, "the run has no metric '%s'; choose from %s", name,
                     rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    return *metric != RF_NONE;
}
