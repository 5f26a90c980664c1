/* The table of regions, with each one's spread over the locations. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"

#include <math.h>

enum { MOST_ROWS = 8000, MOST_REGIONS = 4000, MOST_NAME_BYTES = 1000000, HISTOGRAM_BINS = 20 };

/* Each region's largest share of any metric. What sets a cluster apart always counts. */
static double *weigh_regions(const rf_report *report)
{
    const rf_summary *summary = report->summary;
    size_t count = summary->profile.regions.count;
    double *weights = rf_allocate_zeroed(count, sizeof *weights);

    for (size_t i = 0; i < report->metric_count; i++) {
        size_t metric = report->metrics[i];
        double total = rf_summary_total(summary, metric);

        for (size_t region = 0; total > 0 && region < count; region++) {
            /* A caller that does little itself must still be found, but ranks after the workers. */
            double value = rf_exclusive_of(&summary->regions, region, metric)->sum +
                           rf_inclusive_of(&summary->regions, region, metric)->sum / 100;

            weights[region] = fmax(weights[region], value / total);
        }
    }
    for (size_t i = 0; i < RF_MIN(summary->cluster_count, RF_REPORT_CLUSTERS); i++) {
        for (size_t k = 0; k < summary->clusters[i].feature_count; k++) {
            weights[summary->clusters[i].features[k].region] += 1;
        }
    }
    return weights;
}

static void choose_regions(rf_report *report)
{
    const rf_summary *summary = report->summary;
    size_t count = summary->profile.regions.count;
    size_t most = RF_MIN(MOST_REGIONS, MOST_ROWS / RF_MAX(report->metric_count, 1));
    double *weights = weigh_regions(report);
    size_t left_out = 0;

    report->regions = rf_sort_order_falling(weights, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t region = report->regions[i];

        if (summary->regions.sums[region].present == 0) {
            continue;
        }
        if (report->region_count < most &&
            rf_page_name_fits(&report->names, region, MOST_NAME_BYTES)) {
            report->regions[report->region_count++] = region;
        } else {
            left_out++;
        }
    }
    if (left_out > 0) {
        rf_page_note(&report->page, "regions", "The %s lightest regions are folded into one row.",
                     rf_label_count((double)left_out).text);
    }
    free(weights);
}

static void put_spread(rf_report *report, uint32_t region, size_t metric, rf_table *table)
{
    const rf_summary *summary = report->summary;
    const rf_row_sums *sums = &summary->regions.sums[region];
    const rf_spread *spread = rf_exclusive_of(&summary->regions, region, metric);
    const double values[] = {
        sums->calls,    rf_inclusive_of(&summary->regions, region, metric)->sum,
        spread->sum,    metric == 0 ? sums->exclusive_overhead : 0,
        spread->min,    spread->q1,
        spread->median, spread->q3,
        spread->max,    spread->mean_all,
    };

    rf_table_put_id(table, rf_page_name(&report->names, region));
    rf_table_put_size(table, sums->present);
    rf_table_put_integer(table, spread->max_location < 0
                                    ? -1
                                    : summary->census.locations[spread->max_location].rank);
    for (size_t i = 0; i < RF_COUNT_OF(values); i++) {
        rf_table_put_real(table, values[i]);
    }
}

/* By metric, then region. */
static void add_spreads(rf_report *report)
{
    static const rf_column columns[] = {
        {"region", RF_COLUMN_INTEGER},   {"present", RF_COLUMN_INTEGER},
        {"max_rank", RF_COLUMN_INTEGER}, {"calls", RF_COLUMN_REAL},
        {"inclusive", RF_COLUMN_REAL},   {"exclusive", RF_COLUMN_REAL},
        {"overhead", RF_COLUMN_REAL},    {"min", RF_COLUMN_REAL},
        {"q1", RF_COLUMN_REAL},          {"median", RF_COLUMN_REAL},
        {"q3", RF_COLUMN_REAL},          {"max", RF_COLUMN_REAL},
        {"mean_all", RF_COLUMN_REAL},
    };
    rf_table table = rf_table_create("regions", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < report->metric_count; i++) {
        for (size_t k = 0; k < report->region_count; k++) {
            put_spread(report, report->regions[k], report->metrics[i], &table);
        }
    }
    rf_page_take_table(&report->page, &table);
}

static void add_remainder(rf_report *report, const uint32_t *slots)
{
    static const rf_column columns[] = {
        {"count", RF_COLUMN_INTEGER},
        {"calls", RF_COLUMN_REAL},
        {"exclusive", RF_COLUMN_REAL},
    };
    const rf_regions *regions = &report->summary->profile.regions;
    const rf_statistics *statistics = &report->summary->regions;
    rf_table table = rf_table_create("other_regions", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < report->metric_count; i++) {
        size_t count = 0;
        double calls = 0;
        double exclusive = 0;

        for (size_t region = 0; region < regions->count; region++) {
            bool is_folded = slots[region] == RF_NONE && statistics->sums[region].present > 0;

            count += is_folded;
            if (is_folded && regions->items[region].additive) {
                calls += statistics->sums[region].calls;
                exclusive += rf_exclusive_of(statistics, region, report->metrics[i])->sum;
            }
        }
        rf_table_put_size(&table, count);
        rf_table_put_real(&table, calls);
        rf_table_put_real(&table, exclusive);
    }
    rf_page_take_table(&report->page, &table);
}

static void count_location(const rf_report *report, const rf_values *values, const uint32_t *slots,
                           uint64_t *counts)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t region = values->index[entry];

        for (size_t i = 0; slots[region] != RF_NONE && i < report->metric_count; i++) {
            size_t metric = report->metrics[i];
            const rf_spread *spread = rf_exclusive_of(&report->summary->regions, region, metric);
            double value = rf_values_cells(values, entry)[RF_EXCLUSIVE(metric)];
            double place = HISTOGRAM_BINS * (value - spread->min) / (spread->max - spread->min);
            size_t bin = place > 0 ? (size_t)fmin(place, HISTOGRAM_BINS - 1) : 0;

            counts[(i * report->region_count + slots[region]) * HISTOGRAM_BINS + bin] +=
                isnan(value) ? 0 : 1;
        }
    }
}

/* For each row of the table: how many locations lie in each equal step from min to max. */
static void add_histograms(rf_report *report, const uint32_t *slots)
{
    const rf_profile *profile = &report->summary->profile;
    size_t count = report->metric_count * report->region_count * HISTOGRAM_BINS;
    uint64_t *counts = rf_allocate_zeroed(count, sizeof *counts);
    double *numbers = rf_allocate(count, sizeof *numbers);

    for (size_t i = 0; i < profile->location_count; i++) {
        count_location(report, &profile->locations[i].flat, slots, counts);
    }
    rf_comm_sum(report->comm, counts, count);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (double)counts[i];
    }
    rf_page_add_numbers(&report->page, "histograms", numbers, count, RF_PAGE_DIGITS);
    free(counts);
    free(numbers);
}

void rf_report_regions(rf_report *report)
{
    choose_regions(report);
    uint32_t *slots = rf_report_region_slots(report, report->region_count);

    add_spreads(report);
    add_remainder(report, slots);
    add_histograms(report, slots);
    free(slots);
}
