#include "suites.h"

#include "analysis/compare/compare.h"
#include "analysis/compare/growth.h"
#include "analysis/compare/student.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>

enum { TRIALS = 400, REGIONS = 30, SLOWED_REGION = 2, SIZES = 6, MANY_RANKS = 16 };

START_TEST(tails_match_the_tables)
{
    ck_assert_double_eq_tol(rf_student_tail(6.314, 1), 0.05, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(4.303, 2), 0.025, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(3.365, 5), 0.01, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(1.697, 30), 0.05, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(INFINITY, 4), 0, 1e-15);
}
END_TEST

/*
 * Region i takes 1 / (i + 1), with noise common to the run, noise of its own and, if there are
 * several ranks, as much again on each of them.
 */
static void add_run(rf_series *series, size_t ranks, double slowdown, double noise, uint64_t *seed)
{
    rf_series_run run = {.ranks = ranks, .threads = 1};
    double machine = 1 + noise / 2 * random_normal(seed);
    double totals[MANY_RANKS] = {0};

    for (uint32_t region = 0; region < REGIONS; region++) {
        double usual = machine * (1 + noise * random_normal(seed)) / (double)(region + 1);
        rf_series_value value = {region, (uint32_t)series->run_count, .samples = INFINITY};

        usual *= region == SLOWED_REGION ? slowdown : 1;
        for (size_t rank = 0; rank < ranks; rank++) {
            double own = usual * (ranks > 1 ? 1 + noise * random_normal(seed) : 1);

            value.main += own / (double)ranks;
            value.slowest = fmax(value.slowest, own);
            totals[rank] += own;
            run.elapsed = run.slowest = fmax(run.slowest, totals[rank]);
        }
        value.means = (rf_means){value.main, value.main};
        rf_series_add_value(&series->region_values, value);
        run.total += value.main;
    }
    series->runs[series->run_count++] = run;
}

/* The same regions in `count` samples, of which each falls by chance. */
static void add_sampled_run(rf_series *series, double count, double slowdown, uint64_t *seed)
{
    rf_series_run run = {.ranks = 1, .threads = 1, .sample_weight = 1};

    for (uint32_t region = 0; region < REGIONS; region++) {
        double expected = count / 4 / (region + 1) * (region == SLOWED_REGION ? slowdown : 1);
        double samples = floor(pow(sqrt(expected) + random_normal(seed) / 2, 2));

        if (samples > 0) {
            rf_series_add_value(&series->region_values,
                                (rf_series_value){region,
                                                  (uint32_t)series->run_count,
                                                  {samples, samples},
                                                  samples,
                                                  samples,
                                                  samples});
        }
        run.slowest = run.total += samples;
    }
    run.elapsed = NAN;
    series->runs[series->run_count++] = run;
}

typedef struct {
    size_t runs_a_side;
    double noise;
    size_t ranks;
    double samples; /* in a run; if there are any, they are the only noise */
} setting;

static bool has_slower_mean(const rf_comparison *comparison)
{
    bool is_slower = comparison->total.is_regression;

    for (size_t region = 0; region < REGIONS; region++) {
        const rf_difference *change = &comparison->regions[region];

        is_slower |= change->is_regression && change->reason != RF_REASON_SLOWEST_RANK;
    }
    return is_slower;
}

/* The percentage of comparisons with any alarm or, given a slowdown, with the right one. */
static double alarm_rate(setting of, double slowdown)
{
    size_t runs_a_side = of.runs_a_side;
    uint64_t seed = runs_a_side;
    int alarms = 0;
    int by_slowest = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        rf_comparison comparison = {.before_count = runs_a_side, .threshold = RF_DEFAULT_THRESHOLD};
        rf_series *series = &comparison.series;

        for (char name[2] = "A"; series->regions.count < REGIONS; name[0]++) {
            rf_regions_add(&series->regions, rf_span_of(name));
        }
        series->has_flat_run = true;
        series->runs = rf_allocate(2 * runs_a_side, sizeof *series->runs);
        for (size_t run = 0; run < 2 * runs_a_side; run++) {
            if (of.samples > 0) {
                add_sampled_run(series, of.samples, run < runs_a_side ? 1 : slowdown, &seed);
            } else {
                add_run(series, of.ranks, run < runs_a_side ? 1 : slowdown, of.noise, &seed);
            }
        }
        rf_series_finish(series);
        rf_compare(&comparison, RF_DEFAULT_MIN_SHARE);
        alarms += slowdown > 1 ? comparison.regions[SLOWED_REGION].is_regression
                               : comparison.regression_count > 0;
        by_slowest += comparison.regression_count > 0 && !has_slower_mean(&comparison);
        rf_comparison_release(&comparison);
    }
    ck_assert_int_le(by_slowest, TRIALS / 100);
    printf("%zu a side, %zu ranks, %.0f samples, %.0f%% noise, %.0f%% slower: alarm in %.1f%%\n",
           runs_a_side, of.ranks, of.samples, 100 * of.noise, 100 * (slowdown - 1),
           100.0 * alarms / TRIALS);
    fflush(stdout);
    return 100.0 * alarms / TRIALS;
}

START_TEST(noise_raises_few_alarms_and_a_slowdown_is_found)
{
    static const setting cases[] = {
        {1, 0.02, 1},          {3, 0.03, 1},          {5, 0.04, 1},         {10, 0.05, 1},
        {1, 0.02, MANY_RANKS}, {3, 0.03, MANY_RANKS}, {5, 0.04, MANY_RANKS}};

    for (size_t i = 0; i < RF_COUNT_OF(cases); i++) {
        double false_alarms = alarm_rate(cases[i], 1);
        double found = alarm_rate(cases[i], 1.2);

        ck_assert_double_lt(false_alarms, 5);
        ck_assert_double_gt(found, 95);
    }
}
END_TEST

START_TEST(repeated_runs_keep_heavy_noise_from_raising_alarms)
{
    for (size_t runs_a_side = 3; runs_a_side <= 5; runs_a_side++) {
        double false_alarms = alarm_rate((setting){runs_a_side, 0.15, 1}, 1);
        double among_ranks = alarm_rate((setting){runs_a_side, 0.15, MANY_RANKS}, 1);

        ck_assert_double_lt(false_alarms, 5);
        ck_assert_double_lt(among_ranks, 5);
    }
}
END_TEST

START_TEST(samples_raise_few_alarms_and_enough_of_them_find_a_slowdown)
{
    static const double counts[] = {100, 1000, 10000, 100000};
    double found = 0;

    for (size_t i = 0; i < RF_COUNT_OF(counts); i++) {
        double false_alarms = alarm_rate((setting){1, 0, 1, counts[i]}, 1);

        found = alarm_rate((setting){1, 0, 1, counts[i]}, 1.2);
        ck_assert_double_lt(false_alarms, 8); /* 5%, and what 400 trials leave open */
        ;
    }
    ck_assert_double_gt(found, 95);
}
END_TEST

/* The percentage of noisy studies, at 4 to 128 ranks, that find the planted term. */
static double recovery_rate(rf_growth planted, double noise)
{
    uint64_t seed = 7;
    int recovered = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        double sizes[SIZES];
        double values[SIZES];

        for (size_t i = 0; i < SIZES; i++) {
            sizes[i] = 4 << i;
            values[i] =
                rf_scaling_growth_at(&planted, sizes[i]) * (1 + noise * random_normal(&seed));
        }
        recovered += strcmp(rf_growth_fit(sizes, values, SIZES).term, planted.term) == 0;
    }
    printf("%s, %.0f%% noise: recovered in %.1f%%\n", planted.term, 100 * noise,
           100.0 * recovered / TRIALS);
    fflush(stdout);
    return 100.0 * recovered / TRIALS;
}

START_TEST(planted_terms_are_recovered)
{
    static const rf_growth common[] = {
        {"constant", 0, 0, 5, 0}, {"log p", 0, 1, 1, 1},  {"p", 1, 0, 1, 0.1},
        {"p^2", 2, 0, 1, 0.002},  {"1/p", -1, 0, 1, 100},
    };
    static const rf_growth rare[] = {
        {"p log p", 1, 1, 0, 1}, {"sqrt p", 0.5, 0, 1, 1}, {"p^3", 3, 0, 1, 0.001}};

    for (size_t i = 0; i < RF_COUNT_OF(common); i++) {
        double rate = recovery_rate(common[i], 0.03);

        ck_assert_double_gt(rate, 95);
    }
    for (size_t i = 0; i < RF_COUNT_OF(rare); i++) {
        double rate = recovery_rate(rare[i], 0.01);

        ck_assert_double_gt(rate, 95);
    }
}
END_TEST

START_TEST(an_exact_proportion_has_no_constant)
{
    rf_growth growth =
        rf_growth_fit((double[]){3, 7, 11, 19}, (double[]){0.06, 0.14, 0.22, 0.38}, 4);

    ck_assert_str_eq(growth.term, "p");
    ck_assert_double_eq(growth.constant, 0);
}
END_TEST

Suite *compare_suite(void)
{
    return suite_of(
        "compare",
        (const TTest *[]){tails_match_the_tables, noise_raises_few_alarms_and_a_slowdown_is_found,
                          repeated_runs_keep_heavy_noise_from_raising_alarms,
                          samples_raise_few_alarms_and_enough_of_them_find_a_slowdown,
                          planted_terms_are_recovered, an_exact_proportion_has_no_constant, NULL});
}
