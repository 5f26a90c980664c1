#include "suites.h"

#include "analysis/cluster/split.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

enum { TRIALS = 200 };

static int compare(const void *a, const void *b)
{
    return RF_COMPARE(*(const double *)a, *(const double *)b);
}

/* `odd` of the values are `factor` times the rest, and all have this relative noise. */
static rf_split split_of(size_t count, size_t odd, double factor, double noise, uint64_t *seed)
{
    double *values = rf_allocate(count, sizeof *values);

    for (size_t i = 0; i < count; i++) {
        values[i] = (i < odd ? factor : 1) * exp(noise * random_normal(seed));
    }
    rf_sort(values, count, sizeof *values, compare);
    rf_split split = rf_split_find(values, count, 0.01, 0);

    free(values);
    return split;
}

static int count_splits(size_t count, size_t odd, double factor, double noise)
{
    uint64_t seed = count;
    int splits = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        splits += split_of(count, odd, factor, noise, &seed).kind > RF_SPLIT_FORCED;
    }
    return splits;
}

START_TEST(noise_alone_is_hardly_ever_split)
{
    for (size_t count = 2; count <= 2048; count *= 2) {
        ck_assert_int_eq(count_splits(count, 0, 1, 0.02), 0);
        ck_assert_int_le(count_splits(count, 0, 1, 0.1), TRIALS / 50);
    }
}
END_TEST

START_TEST(one_odd_value_is_found)
{
    ck_assert_int_eq(count_splits(4, 1, 3, 0.03), TRIALS);
    ck_assert_int_eq(count_splits(8, 1, 2, 0.03), TRIALS);
    ck_assert_int_eq(count_splits(2000, 1, 1.3, 0.02), TRIALS);
    ck_assert_int_eq(count_splits(2000, 1, 0.5, 0.05), TRIALS);
}
END_TEST

START_TEST(two_crowds_are_found_even_where_they_touch)
{
    ck_assert_int_eq(count_splits(16, 8, 1.5, 0.03), TRIALS);
    ck_assert_int_eq(count_splits(2000, 700, 1.3, 0.05), TRIALS);
}
END_TEST

START_TEST(a_small_difference_does_not_count)
{
    ck_assert_int_eq(count_splits(1000, 500, 1.02, 0.0001), 0);
    ck_assert_int_eq(rf_split_find((double[]){1, 1, 1, 9}, 4, 100, 0).kind, RF_SPLIT_FORCED);
    ck_assert_int_eq(rf_split_find((double[]){1, 1, 1, 1}, 4, 0, 0).kind, RF_SPLIT_IMPOSSIBLE);
}
END_TEST

Suite *split_suite(void)
{
    return suite_of("split",
                    (const TTest *[]){noise_alone_is_hardly_ever_split, one_odd_value_is_found,
                                      two_crowds_are_found_even_where_they_touch,
                                      a_small_difference_does_not_count, NULL});
}
