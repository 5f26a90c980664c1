#include "suites.h"

#include "analysis/compare.h"
#include "analysis/growth.h"
#include "analysis/student.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>

enum { TRIALS = 400, REGIONS = 30, SLOWED_REGION = 2, SIZES = 6 };

START_TEST(tails_match_the_tables)
{
    ck_assert_double_eq_tol(rf_student_tail(6.314, 1), 0.05, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(4.303, 2), 0.025, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(3.365, 5), 0.01, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(1.697, 30), 0.05, 1e-4);
    ck_assert_double_eq_tol(rf_student_tail(INFINITY, 4), 0, 1e-15);
}
END_TEST

/* Region i takes 1 / (i + 1), with noise of its own and noise common to the run. */
static rf_series_run make_run(double slowdown, double noise, uint64_t *seed)
{
    rf_series_run run = {.regions = rf_allocate(REGIONS, sizeof(rf_means))};
    double machine = 1 + noise / 2 * random_normal(seed);

    for (size_t region = 0; region < REGIONS; region++) {
        double value = machine * (1 + noise * random_normal(seed)) / (double)(region + 1);

        value *= region == SLOWED_REGION ? slowdown : 1;
        run.regions[region] = (rf_means){value, value};
        run.total += value;
    }
    return run;
}

/* The percentage of comparisons with any alarm or, given a slowdown, with the right one. */
static double alarm_rate(size_t runs_a_side, double slowdown, double noise)
{
    uint64_t seed = runs_a_side;
    int alarms = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        rf_comparison comparison = {.before_count = runs_a_side, .threshold = RF_DEFAULT_THRESHOLD};
        rf_series *series = &comparison.series;

        for (char name[2] = "A"; series->regions.count < REGIONS; name[0]++) {
            rf_regions_add(&series->regions, rf_span_of(name));
        }
        series->has_flat_run = true;
        series->run_count = 2 * runs_a_side;
        series->runs = rf_allocate(series->run_count, sizeof *series->runs);
        for (size_t run = 0; run < series->run_count; run++) {
            series->runs[run] = make_run(run < runs_a_side ? 1 : slowdown, noise, &seed);
        }
        rf_compare(&comparison, RF_DEFAULT_LEAST_SHARE);
        alarms += slowdown > 1 ? comparison.regions[SLOWED_REGION].is_regression
                               : comparison.regression_count > 0;
        rf_comparison_release(&comparison);
    }
    printf("%zu a side, %.0f%% noise, %.0f%% slower: alarm in %.1f%%\n", runs_a_side, 100 * noise,
           100 * (slowdown - 1), 100.0 * alarms / TRIALS);
    fflush(stdout);
    return 100.0 * alarms / TRIALS;
}

START_TEST(noise_raises_few_alarms_and_a_slowdown_is_found)
{
    static const struct {
        size_t runs_a_side;
        double noise;
    } cases[] = {{1, 0.02}, {3, 0.03}, {5, 0.04}, {10, 0.05}};

    for (size_t i = 0; i < RF_COUNT_OF(cases); i++) {
        double false_alarms = alarm_rate(cases[i].runs_a_side, 1, cases[i].noise);
        double found = alarm_rate(cases[i].runs_a_side, 1.2, cases[i].noise);

        ck_assert_double_lt(false_alarms, 5);
        ck_assert_double_gt(found, 95);
    }
}
END_TEST

START_TEST(repeated_runs_keep_heavy_noise_from_raising_alarms)
{
    for (size_t runs_a_side = 3; runs_a_side <= 5; runs_a_side++) {
        double false_alarms = alarm_rate(runs_a_side, 1, 0.15);

        ck_assert_double_lt(false_alarms, 5);
    }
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
            values[i] = rf_growth_at(&planted, sizes[i]) * (1 + noise * random_normal(&seed));
        }
        recovered += strcmp(rf_fit_growth(sizes, values, SIZES).term, planted.term) == 0;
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
        rf_fit_growth((double[]){3, 7, 11, 19}, (double[]){0.06, 0.14, 0.22, 0.38}, 4);

    ck_assert_str_eq(growth.term, "p");
    ck_assert_double_eq(growth.constant, 0);
}
END_TEST

Suite *compare_suite(void)
{
    return suite_of("compare", (const TTest *[]){tails_match_the_tables,
                                                 noise_raises_few_alarms_and_a_slowdown_is_found,
                                                 repeated_runs_keep_heavy_noise_from_raising_alarms,
                                                 planted_terms_are_recovered,
                                                 an_exact_proportion_has_no_constant, NULL});
}
