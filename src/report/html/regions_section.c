/* The table of regions, with each one's spread over the locations. */
#include "report/html/sections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/batches.h"
#include "model/derived.h"
#include "model/gpu_regions.h"
#include "model/row_stats.h"
#include "model/uncertainty.h"

#include <math.h>

enum { MAX_ROWS = 8000, MAX_REGIONS = 4000, MAX_NAME_BYTES = 1000000, HISTOGRAM_BINS = 20 };

/* Each region's largest share of any metric. What sets a cluster apart always counts. */
static double *weigh_regions(const rf_report *report)
{
    const rf_summary *summary = report->summary;
    size_t count = summary->profile.regions.count;
    double *weights = rf_allocate_zeroed(count, sizeof *weights);

    for (size_t i = 0; i < report->metric_count; i++) {
        size_t metric = report->metrics[i];

        for (rf_device device = 0; device < RF_DEVICE_COUNT; device++) {
            double total = rf_summary_device_total(summary, metric, device);

            for (size_t region = 0; total > 0 && region < count; region++) {
                rf_row_stats stats = rf_row_stats_of(summary, false, region, metric, device);

                /* A caller that does little itself must still be found, but ranks after the
                 * workers. */
                weights[region] =
                    fmax(weights[region], (stats.exclusive + stats.inclusive / 100) / total);
            }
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
    size_t most = RF_MIN(MAX_REGIONS, MAX_ROWS / RF_MAX(report->metric_count, 1));
    double *weights = weigh_regions(report);
    size_t left_out = 0;

    report->regions = rf_sort_order_descending(weights, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t region = report->regions[i];

        if (summary->regions.sums[region].present == 0) {
            continue;
        }
        if (report->region_count < most && rf_names_fits(&report->names, region, MAX_NAME_BYTES)) {
            report->regions[report->region_count++] = region;
        } else {
            left_out++;
        }
    }
    if (left_out > 0) {
        rf_page_note(&report->page, "regions", "The %s lightest regions are folded into one row.",
                     rf_units_label_count((double)left_out).text);
    }
    free(weights);
}

/* What is the same for all rows of one metric. */
typedef struct {
    size_t metric;
    double totals[RF_DEVICE_COUNT];
    rf_device main_device;
    size_t thread_count; /* if threads are compared and the metric is a sum; otherwise 0 */
    bool compares_threads;
    bool has_teams; /* the threads that drive a GPU do not share their work */
} metric_facts;

static metric_facts facts_of(const rf_summary *summary, size_t metric)
{
    const rf_location_table *location_table = &summary->location_table;
    bool compares_threads = rf_location_table_compares_threads(location_table);
    bool divides = compares_threads && rf_metric_is_sum(&summary->profile.metrics.items[metric]);

    return (metric_facts){
        .metric = metric,
        .totals = {rf_summary_device_total(summary, metric, RF_DEVICE_CPU),
                   rf_summary_device_total(summary, metric, RF_DEVICE_GPU)},
        .main_device = rf_location_table_main_device(location_table),
        .thread_count =
            divides ? rf_location_table_device_population(location_table, RF_DEVICE_CPU) : 0,
        .compares_threads = compares_threads,
        .has_teams = !rf_gpu_regions_hide_waits(&summary->profile.regions),
    };
}

static void put_distribution(rf_report *report, uint32_t region, const metric_facts *facts,
                             bool is_uncertain, rf_table *table)
{
    const rf_summary *summary = report->summary;
    const rf_row_sums *sums = &summary->regions.sums[region];
    const rf_distribution *distribution = rf_exclusive_of(&summary->regions, region, facts->metric);
    rf_device device = rf_row_stats_device(sums);
    rf_row_stats stats = rf_row_stats_of(summary, false, region, facts->metric, device);
    double thread_mean = facts->thread_count > 0 ? stats.exclusive / (double)facts->thread_count
                                                 : distribution->mean;
    const double values[] = {
        stats.calls,
        stats.inclusive,
        stats.exclusive,
        rf_units_percent(stats.exclusive, facts->totals[device]),
        device == RF_DEVICE_CPU ? distribution->gpu_sum : 0,
        facts->metric == 0 ? sums->exclusive_overhead : 0,
        distribution->min,
        distribution->q1,
        distribution->median,
        distribution->q3,
        distribution->max,
        stats.rank_mean,
        stats.rank_max,
        stats.imbalance,
        facts->has_teams ? stats.thread_imbalance : NAN,
        facts->compares_threads ? thread_mean : stats.rank_mean,
    };

    rf_table_put_id(table, rf_names_get(&report->names, region));
    rf_table_put_size(table, sums->present);
    rf_table_put_integer(table, stats.top_rank);
    rf_table_put_integer(table, device != facts->main_device);
    rf_table_put_integer(table, is_uncertain && facts->metric == 0);
    for (size_t i = 0; i < RF_COUNT_OF(values); i++) {
        rf_table_put_real(table, values[i]);
    }
}

/* By metric, then region. The heat map's columns are set against `column_mean`. */
static void add_distributions(rf_report *report)
{
    static const rf_column columns[] = {
        {"region", RF_COLUMN_INTEGER},    {"present", RF_COLUMN_INTEGER},
        {"top_rank", RF_COLUMN_INTEGER},  {"on_gpu", RF_COLUMN_INTEGER},
        {"uncertain", RF_COLUMN_INTEGER}, {"calls", RF_COLUMN_REAL},
        {"inclusive", RF_COLUMN_REAL},    {"exclusive", RF_COLUMN_REAL},
        {"percent", RF_COLUMN_REAL},      {"gpu_part", RF_COLUMN_REAL},
        {"overhead", RF_COLUMN_REAL},     {"min", RF_COLUMN_REAL},
        {"q1", RF_COLUMN_REAL},           {"median", RF_COLUMN_REAL},
        {"q3", RF_COLUMN_REAL},           {"max", RF_COLUMN_REAL},
        {"rank_mean", RF_COLUMN_REAL},    {"rank_max", RF_COLUMN_REAL},
        {"imbalance", RF_COLUMN_REAL},    {"thread_imbalance", RF_COLUMN_REAL},
        {"column_mean", RF_COLUMN_REAL},
    };
    rf_table table = rf_table_create("regions", columns, RF_COUNT_OF(columns));
    bool *uncertain = rf_uncertainty_marks(report->summary);

    for (size_t i = 0; i < report->metric_count; i++) {
        metric_facts facts = facts_of(report->summary, report->metrics[i]);

        for (size_t k = 0; k < report->region_count; k++) {
            put_distribution(report, report->regions[k], &facts, uncertain[report->regions[k]],
                             &table);
        }
    }
    free(uncertain);
    rf_page_take_table(&report->page, &table);
}

/* The exclusive value of the regions that have no slot, or their calls. */
static double sum_others(const rf_summary *summary, const uint32_t *slots, size_t metric,
                         bool is_calls)
{
    const rf_regions *regions = &summary->profile.regions;
    rf_device device = rf_location_table_main_device(&summary->location_table);
    double sum = 0;

    for (size_t region = 0; region < regions->count; region++) {
        if (slots[region] == RF_NONE && summary->regions.sums[region].present > 0 &&
            regions->items[region].additive) {
            sum += is_calls ? rf_row_stats_of(summary, false, region, metric, device).calls
                            : rf_distribution_sum(
                                  rf_exclusive_of(&summary->regions, region, metric), device);
        }
    }
    return sum;
}

static double value_of_others(const rf_summary *summary, const uint32_t *slots, size_t metric)
{
    double sums[RF_FORMULA_MAX_OPERANDS];
    rf_formula formula;

    if (!rf_derived_formula(&summary->profile, metric, &formula)) {
        return sum_others(summary, slots, metric, false);
    }
    for (size_t k = 0; k < formula.operand_count; k++) {
        bool is_calls = formula.operands[k] == RF_FORMULA_CALLS;

        sums[k] = sum_others(summary, slots, is_calls ? 0 : formula.operands[k], is_calls);
    }
    return rf_formula_value(&formula, sums);
}

static void add_remainder(rf_report *report, const uint32_t *slots)
{
    static const rf_column columns[] = {
        {"count", RF_COLUMN_INTEGER},
        {"calls", RF_COLUMN_REAL},
        {"exclusive", RF_COLUMN_REAL},
    };
    const rf_summary *summary = report->summary;
    rf_table table = rf_table_create("other_regions", columns, RF_COUNT_OF(columns));
    size_t count = 0;

    for (size_t region = 0; region < summary->profile.regions.count; region++) {
        count += slots[region] == RF_NONE && summary->regions.sums[region].present > 0;
    }
    for (size_t i = 0; i < report->metric_count; i++) {
        rf_table_put_size(&table, count);
        rf_table_put_real(&table, sum_others(summary, slots, report->metrics[i], true));
        rf_table_put_real(&table, value_of_others(summary, slots, report->metrics[i]));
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
            const rf_distribution *distribution =
                rf_exclusive_of(&report->summary->regions, region, metric);
            const double *cells = rf_values_cells(values, entry);
            double value = cells[RF_EXCLUSIVE(metric)];
            rf_aggregation aggregation = report->summary->profile.metrics.items[metric].aggregation;
            double place = HISTOGRAM_BINS * (value - distribution->min) /
                           (distribution->max - distribution->min);
            size_t bin = place > 0 ? (size_t)fmin(place, HISTOGRAM_BINS - 1) : 0;

            counts[(i * report->region_count + slots[region]) * HISTOGRAM_BINS + bin] +=
                !isnan(value) && !rf_location_lacks_reading(aggregation, cells[RF_CALLS], value);
        }
    }
}

/* For each row of the table: how many locations lie in each equal step from min to max. */
static void add_histograms(rf_report *report, const uint32_t *slots)
{
    size_t *cells = rf_sections_cells(report, false);
    rf_batches batches = {report->summary, RF_PART_FLAT_VALUES, cells, report->metric_count + 1};
    size_t count = report->metric_count * report->region_count * HISTOGRAM_BINS;
    uint64_t *counts = rf_allocate_zeroed(count, sizeof *counts);
    double *numbers = rf_allocate(count, sizeof *numbers);

    cells[report->metric_count] = RF_CALLS;
    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        for (size_t i = 0; i < batch->location_count; i++) {
            if (batch->locations[i].facts.kind != RF_LOCATION_METRICS) {
                count_location(report, &batch->locations[i].flat, slots, counts);
            }
        }
    }
    rf_comm_sum(report->comm, counts, count);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (double)counts[i];
    }
    rf_page_add_numbers(&report->page, "histograms", numbers, count, RF_PAGE_DIGITS);
    free(cells);
    free(counts);
    free(numbers);
}

void rf_sections_regions(rf_report *report)
{
    choose_regions(report);
    uint32_t *slots = rf_sections_region_slots(report, report->region_count);

    add_distributions(report);
    add_remainder(report, slots);
    add_histograms(report, slots);
    free(slots);
}
