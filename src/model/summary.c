#include "model/summary.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/words.h"
#include "model/batches.h"
#include "model/main_metric.h"
#include "model/usual_metrics.h"

#include <math.h>

void rf_statistics_release(rf_statistics *statistics)
{
    free(statistics->sums);
    free(statistics->distributions);
    *statistics = (rf_statistics){0};
}

void rf_summary_release(rf_summary *summary)
{
    if (summary->source) {
        summary->source->close(summary->source);
    }
    rf_profile_release(&summary->profile);
    rf_location_table_release(&summary->location_table);
    rf_statistics_release(&summary->regions);
    rf_statistics_release(&summary->tree);
    free(summary->clusters);
    rf_diagnosis_release(&summary->diagnosis);
    *summary = (rf_summary){0};
}

double rf_summary_device_total(const rf_summary *summary, size_t metric, rf_device device)
{
    const rf_regions *regions = &summary->profile.regions;
    double total = rf_metric_is_sum(&summary->profile.metrics.items[metric]) ? 0 : NAN;

    for (size_t region = 0; region < regions->count; region++) {
        if (regions->items[region].additive) {
            total +=
                rf_distribution_sum(rf_exclusive_of(&summary->regions, region, metric), device);
        }
    }
    return total;
}

double rf_summary_total(const rf_summary *summary, size_t metric)
{
    return rf_summary_device_total(summary, metric,
                                   rf_location_table_main_device(&summary->location_table));
}

uint32_t *rf_summary_heaviest(const rf_summary *summary, size_t most)
{
    const rf_regions *regions = &summary->profile.regions;
    double *sums = rf_allocate(regions->count, sizeof *sums);

    for (size_t region = 0; region < regions->count; region++) {
        sums[region] =
            regions->items[region].additive
                ? rf_distribution_aggregate(rf_exclusive_of(&summary->regions, region, 0),
                                            summary->profile.metrics.items[0].aggregation)
                : NAN;
    }
    uint32_t *order = rf_sort_order_highest(sums, regions->count, most);

    free(sums);
    return order;
}

rf_ranges rf_summary_cluster_ranks(const rf_summary *summary, size_t cluster)
{
    rf_ranges ranks = {0};

    for (size_t i = 0; i < summary->location_table.count; i++) {
        const rf_location_facts *location = &summary->location_table.locations[i];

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

static void print_usual_metrics(const rf_profile *profile, rf_buffer *names)
{
    for (const char *const *usual = rf_usual_metrics; *usual; usual++) {
        rf_formula formula;
        char *expression = rf_usual_metrics_expression(profile, *usual, &formula);

        rf_words_print_item_if(expression != NULL, *usual, names);
        free(expression);
    }
}

bool rf_summary_find_metric(const rf_summary *summary, const char *name, size_t *metric,
                            rf_error *error)
{
    const rf_metrics *metrics = &summary->profile.metrics;
    rf_buffer names = {0};

    *metric =
        name ? rf_metrics_find(metrics, name) : rf_main_metric(metrics, &summary->profile.metadata);
    for (size_t i = 0; name && *metric == RF_NONE && i < metrics->count; i++) {
        *metric = strcasecmp(metrics->items[i].name, name) == 0 ? i : RF_NONE;
        rf_buffer_print(&names, "%s%s", i > 0 ? ", " : "", metrics->items[i].name);
    }
    if (*metric == RF_NONE) {
        print_usual_metrics(&summary->profile, &names);
        rf_error_set(error, RF_WRONG_USAGE, "the run has no metric '%s'; choose from %s", name,
                     rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    return *metric != RF_NONE;
}
