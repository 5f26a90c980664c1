#include "suites.h"

#include "analysis/stats/statistics.h"
#include "analysis/unify/unify_profile.h"

#include <math.h>

/* A run with the regions "main" and "work", which are rows 0 and 1, and one metric. */
enum { MAIN_ROW, WORK_ROW };

static rf_summary begin_run(const char *metric)
{
    rf_summary summary = {0};

    rf_metrics_add(&summary.profile.metrics, rf_span_of(metric), "", RF_METRIC_TOTAL);
    rf_regions_add(&summary.profile.regions, rf_span_of("main"));
    rf_regions_add(&summary.profile.regions, rf_span_of("work"));
    return summary;
}

static void add_entry(rf_location *location, uint32_t region, double value)
{
    double *cells = rf_values_add(&location->flat, region);

    cells[RF_CALLS] = 1;
    cells[RF_INCLUSIVE(0)] = value;
    cells[RF_EXCLUSIVE(0)] = value;
}

/* Every location has "main". One whose `work` is NaN lacks that region. */
static rf_location *add(rf_summary *summary, int32_t rank, int32_t thread, double work)
{
    rf_location *location =
        rf_profile_add_location(&summary->profile, rank, thread, "", &(uint32_t){0}, 1);

    add_entry(location, MAIN_ROW, 1);
    if (!isnan(work)) {
        add_entry(location, WORK_ROW, work);
    }
    return location;
}

/* Returns the statistics of "work", and releases the summary. */
static rf_distribution finish_run(rf_summary *summary)
{
    rf_comm *comm = rf_comm_create_single();

    ck_assert(rf_unify_profile(comm, &summary->profile, &(rf_error){0}));
    rf_statistics_compute(comm, summary);
    rf_distribution work = *rf_exclusive_of(&summary->regions, WORK_ROW, 0);

    rf_summary_release(summary);
    rf_comm_destroy(comm);
    return work;
}

START_TEST(a_rank_without_the_region_counts_only_in_the_means_over_all)
{
    rf_summary summary = begin_run(RF_TIME);

    add(&summary, 0, 0, 2);
    add(&summary, 3, 0, NAN);
    add(&summary, 7, 0, 10);
    rf_distribution work = finish_run(&summary);

    ck_assert(work.sum == 12 && work.mean == 6 && work.min == 2 && work.std == 4);
    ck_assert(work.mean_all == 4 && work.rank_mean == 4);
    ck_assert(work.max_location == 2 && work.top_rank == 7 && work.rank_max == 10);
}
END_TEST

START_TEST(the_busiest_rank_need_not_have_the_busiest_thread)
{
    rf_summary summary = begin_run(RF_TIME);

    add(&summary, 0, 0, 6);
    add(&summary, 0, 1, NAN);
    add(&summary, 1, 0, 5);
    add(&summary, 1, 1, 5);
    rf_distribution work = finish_run(&summary);

    ck_assert(work.max == 6 && work.max_location == 0);
    ck_assert(work.rank_max == 10 && work.top_rank == 1 && work.rank_mean == 8);
    ck_assert_double_eq(work.thread_imbalance, (6.0 + 5) / (3 + 5));
}
END_TEST

START_TEST(equal_ranks_with_gpu_streams_are_balanced)
{
    rf_summary summary = begin_run(RF_TIME);

    for (int32_t rank = 0; rank < 4; rank++) {
        add(&summary, rank, 0, NAN);
        add(&summary, rank, 1, 3)->facts.kind = RF_LOCATION_GPU;
    }
    rf_distribution work = finish_run(&summary);

    ck_assert(work.rank_mean == 3 && work.rank_max == 3 && work.gpu_sum == 12);
}
END_TEST

START_TEST(gpu_time_and_sources_of_metrics_are_not_added_to_a_rank)
{
    rf_summary summary = begin_run(RF_TIME);

    add(&summary, 0, 0, 2);
    add(&summary, 0, 1, 50)->facts.kind = RF_LOCATION_GPU;
    add(&summary, 1, 0, 4);
    add(&summary, 1, 1, 900)->facts.kind = RF_LOCATION_METRICS;
    rf_distribution work = finish_run(&summary);

    ck_assert(work.rank_mean == 3 && work.rank_max == 4 && work.top_rank == 1);
    ck_assert(work.max == 50 && rf_distribution_sum(&work, RF_DEVICE_CPU) == 6);
}
END_TEST

START_TEST(a_rank_of_another_program_is_compared_with_none)
{
    rf_summary summary = begin_run(RF_TIME);

    add(&summary, 0, 0, 2);
    add(&summary, 1, 0, 4);
    add(&summary, 2, 0, 90)->facts.other_program = true;
    rf_distribution work = finish_run(&summary);

    ck_assert(work.sum == 96 && work.rank_mean == 3 && work.rank_max == 4);
}
END_TEST

START_TEST(a_maximum_is_never_summed)
{
    rf_summary summary = begin_run("max_time");

    add(&summary, 0, 0, 2);
    add(&summary, 0, 1, 6);
    add(&summary, 1, 0, 4);
    add(&summary, 2, 0, NAN);
    rf_distribution work = finish_run(&summary);

    ck_assert(isnan(work.sum) && isnan(work.thread_imbalance));
    ck_assert(work.rank_max == 6 && work.top_rank == 0 && work.rank_mean == 5);
}
END_TEST

/* The values are whole numbers, so that their sums are exact in any order. */
static void check_random_run(uint64_t *seed)
{
    rf_summary summary = begin_run(RF_TIME);
    int32_t rank_count = 2 + (int32_t)random_below(seed, 30);
    double sum = 0;
    double rank_max = 0;
    int32_t top_rank = -1;
    size_t location_count = 0;

    for (int32_t rank = 0; rank < rank_count; rank++) {
        int32_t thread_count = 1 + (int32_t)random_below(seed, 4);
        double of_rank = 0;

        for (int32_t thread = 0; thread < thread_count; thread++, location_count++) {
            double value = (double)random_below(seed, 9) + (location_count == 0);

            add(&summary, rank, thread, value > 0 ? value : NAN);
            of_rank += value;
        }
        top_rank = of_rank > rank_max ? rank : top_rank;
        rank_max = fmax(rank_max, of_rank);
        sum += of_rank;
    }
    rf_distribution work = finish_run(&summary);

    ck_assert(work.sum == sum && work.rank_max == rank_max && work.top_rank == top_rank);
    ck_assert_double_eq(work.rank_mean, sum / rank_count);
    ck_assert_double_eq(work.mean_all, sum / (double)location_count);
}

START_TEST(random_runs_agree_with_plain_sums)
{
    uint64_t seed = 11;

    for (int run = 0; run < 200; run++) {
        check_random_run(&seed);
    }
}
END_TEST

Suite *statistics_suite(void)
{
    return suite_of("statistics",
                    (const TTest *[]){a_rank_without_the_region_counts_only_in_the_means_over_all,
                                      the_busiest_rank_need_not_have_the_busiest_thread,
                                      equal_ranks_with_gpu_streams_are_balanced,
                                      gpu_time_and_sources_of_metrics_are_not_added_to_a_rank,
                                      a_rank_of_another_program_is_compared_with_none,
                                      a_maximum_is_never_summed, random_runs_agree_with_plain_sums,
                                      NULL});
}
