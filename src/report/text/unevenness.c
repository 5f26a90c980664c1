#include "report/text/unevenness.h"

#include "analysis/activity/activity.h"
#include "analysis/stats/sample_noise.h"
#include "base/memory.h"
#include "model/selection_record.h"
#include "report/render.h"
#include "report/views/distribution_columns.h"

#include <inttypes.h>
#include <math.h>

enum { NAME_WIDTH = 60 };

/* An imbalance that costs less than this share of the mean rank's total is not mentioned. */
#define MIN_IMBALANCE 0.02

/* A region's busiest rank, or its busiest thread in a run of one rank, beside the mean one. */
typedef struct {
    uint32_t region;
    double max;
    double mean;
    int64_t number; /* of that rank or thread */
} outlier;

static outlier outlier_of(const rf_view_request *request, uint32_t region, size_t thread_count)
{
    const rf_summary *summary = request->summary;
    const rf_distribution *distribution =
        rf_exclusive_of(&summary->regions, region, request->metric);
    rf_row_stats stats = rf_row_stats_of(summary, false, region, request->metric,
                                         rf_view_device_of(request, false, region));

    if (thread_count == 0) {
        return (outlier){region, stats.rank_max, stats.rank_mean, stats.top_rank};
    }
    const rf_location_facts *busiest =
        &summary->location_table.locations[RF_MAX(distribution->max_location, 0)];

    return (outlier){region, rf_location_kind_is_cpu(busiest->kind) ? distribution->max : NAN,
                     stats.exclusive / (double)thread_count, busiest->thread};
}

/*
 * For each region, whether it is the program's work. Start-up is no imbalance, and MPI and OpenMP
 * are where others wait for one. The caller frees the marks.
 */
static bool *mark_work(const rf_summary *summary, const rf_activities *activities)
{
    const rf_profile *profile = &summary->profile;
    bool has_workers = rf_location_table_count(&summary->location_table, RF_LOCATION_THREAD) > 0;
    bool *is_work = rf_allocate_zeroed(profile->regions.count, sizeof *is_work);
    bool *is_other = rf_allocate_zeroed(profile->regions.count, sizeof *is_other);

    for (size_t node = 0; node < profile->tree.count; node++) {
        bool *marks = activities->nodes[node].activity == RF_ACTIVITY_USEFUL ? is_work : is_other;

        marks[profile->tree.nodes[node].region] = true;
    }
    for (size_t region = 0; region < profile->regions.count; region++) {
        rf_region_class class = activities->regions[region];

        is_work[region] &= profile->regions.items[region].additive &&
                           !(class.is_system && is_other[region]) &&
                           !(class.spans_thread && has_workers);
    }
    free(is_other);
    return is_work;
}

/* Start-up can take most of a short run, and would make any imbalance look small. */
static double total_after_startup(const rf_view_request *request, const rf_activities *activities)
{
    const rf_summary *summary = request->summary;
    const rf_profile *profile = &summary->profile;
    bool *runs_later = rf_activities_mark_later_regions(activities, profile);
    double total = rf_summary_total(summary, request->metric);

    for (size_t region = 0; region < profile->regions.count; region++) {
        double sum = rf_exclusive_of(&summary->regions, region, request->metric)->sum;

        total -=
            !runs_later[region] && profile->regions.items[region].additive && sum > 0 ? sum : 0;
    }
    free(runs_later);
    return fmax(total, 0);
}

/* The one that is furthest beyond the mean. Its region is RF_NONE if all are even. */
static outlier find_most_uneven(const rf_view_request *request, const bool *is_work, double total,
                                double sample_weight)
{
    const rf_summary *summary = request->summary;
    const rf_location_table *location_table = &summary->location_table;
    size_t thread_count = rf_location_table_compares_threads(location_table)
                              ? rf_location_table_device_population(location_table, RF_DEVICE_CPU)
                              : 0;
    size_t count =
        thread_count > 0 ? thread_count : rf_location_table_compared_ranks(location_table);
    double most = MIN_IMBALANCE * total / (double)RF_MAX(count, 1);
    outlier found = {.region = RF_NONE};

    for (uint32_t region = 0; count > 1 && region < summary->profile.regions.count; region++) {
        outlier next = outlier_of(request, region, thread_count);
        double others = (next.mean * (double)count - next.max) / (double)(count - 1);

        if (is_work[region] && next.max - next.mean > most &&
            rf_sample_noise_is_exceeded(next.max, others, count, sample_weight)) {
            most = next.max - next.mean;
            found = next;
        }
    }
    return found;
}

static bool is_summed_over_threads(const rf_view_request *request, uint32_t region)
{
    const rf_summary *summary = request->summary;
    const rf_row_sums *sums = &summary->regions.sums[region];

    return !rf_location_table_compares_threads(&summary->location_table) &&
           sums->present - sums->gpu_present > summary->location_table.rank_count;
}

bool rf_unevenness_print(const rf_view_request *request, const char *noun, FILE *out)
{
    const rf_summary *summary = request->summary;

    /* Where one rank's work and another's waiting lie in one region, they add up to the same. */
    if (rf_selection_record_lacks(&summary->profile, RF_LACKS_ACTIVITIES)) {
        fprintf(out, "These regions mix work with waiting, so %ss that differ may look alike.\n",
                noun);
        return false;
    }
    rf_activities activities = rf_activities_of(&summary->profile);
    bool *is_work = mark_work(summary, &activities);
    double sample_weight = rf_sample_noise_weight(summary, request->metric);
    double total = total_after_startup(request, &activities);
    outlier found = find_most_uneven(request, is_work, total, sample_weight);
    bool has_waiting = activities.has_mpi || activities.has_openmp;
    rf_buffer line = {0};

    if (found.region == RF_NONE && find_most_uneven(request, is_work, total, 0).region != RF_NONE) {
        rf_buffer_print(
            &line, "Too few samples to tell whether the %ss are even: no lead exceeds their noise",
            noun);
    } else if (found.region == RF_NONE) {
        rf_buffer_print(
            &line, "Even: in no region does a %s exceed the mean by 2%% of the mean %s's total%s",
            noun, noun, has_waiting ? ", communication and waiting aside" : "");
    } else {
        rf_buffer_append_text(&line, "Most uneven: ");
        rf_render_name(summary->profile.regions.items[found.region].name, NAME_WIDTH, &line);
        rf_buffer_append_text(&line, ", ");
        rf_render_quantity(found.max, rf_view_unit(request), &line);
        rf_buffer_print(&line, " on %s %" PRId64 " against a mean of ", noun, found.number);
        rf_render_quantity(found.mean, rf_view_unit(request), &line);
        if (is_summed_over_threads(request, found.region)) {
            rf_buffer_append_text(&line, " (sums over each rank's threads)");
        }
    }
    fprintf(out, "%s.\n", rf_buffer_text(&line));
    rf_buffer_release(&line);
    free(is_work);
    rf_activities_release(&activities);
    return found.region != RF_NONE;
}
