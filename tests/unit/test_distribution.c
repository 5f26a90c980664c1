#include "suites.h"

#include "analysis/stats/distribution.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_VALUES = 200 };

static int compare(const void *a, const void *b)
{
    return RF_COMPARE(*(const double *)a, *(const double *)b);
}

static double naive_quantile(const double *sorted, size_t count, double share)
{
    double position = share * (double)(count - 1);
    double below = sorted[(size_t)floor(position)];

    return below + (position - floor(position)) * (sorted[(size_t)ceil(position)] - below);
}

static void check_against_sorting(size_t count, double levels, uint64_t *seed)
{
    uint32_t locations[MAX_VALUES] = {0};
    double values[MAX_VALUES];
    double sorted[MAX_VALUES];

    for (size_t i = 0; i < count; i++) {
        values[i] = floor(levels * random_uniform(seed));
        sorted[i] = values[i];
    }
    qsort(sorted, count, sizeof *sorted, compare);
    rf_distribution distribution = rf_distribution_of(values, locations, count, count);

    ck_assert_double_eq(distribution.q1, naive_quantile(sorted, count, 0.25));
    ck_assert_double_eq(distribution.median, naive_quantile(sorted, count, 0.5));
    ck_assert_double_eq(distribution.q3, naive_quantile(sorted, count, 0.75));
}

START_TEST(quartiles_equal_those_of_sorting)
{
    uint64_t seed = 2;

    for (size_t count = 1; count <= MAX_VALUES; count++) {
        check_against_sorting(count, 3, &seed);
        check_against_sorting(count, 1e6, &seed);
    }
}
END_TEST

START_TEST(unknown_values_are_skipped_and_the_first_maximum_wins)
{
    double values[] = {NAN, 4, 2, 4, 2};
    rf_distribution distribution =
        rf_distribution_of(values, (uint32_t[]){10, 11, 12, 13, 14}, 5, 6);

    ck_assert_double_eq(distribution.mean, 3);
    ck_assert_double_eq(distribution.std, 1);
    ck_assert_double_eq(distribution.mean_all, 2);
    ck_assert_int_eq(distribution.max_location, 11);
}
END_TEST

START_TEST(no_values_give_a_sum_of_zero)
{
    rf_distribution distribution = rf_distribution_of(NULL, NULL, 0, 3);

    ck_assert(distribution.sum == 0 && isnan(distribution.median) &&
              distribution.max_location == -1);
}
END_TEST

Suite *distribution_suite(void)
{
    return suite_of("distribution",
                    (const TTest *[]){quartiles_equal_those_of_sorting,
                                      unknown_values_are_skipped_and_the_first_maximum_wins,
                                      no_values_give_a_sum_of_zero, NULL});
}
