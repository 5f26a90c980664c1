#include "suites.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAX_KEYS = 700 };

/* Whether `a` belongs before `b` in a descending order. */
static bool precedes(const double *keys, uint32_t a, uint32_t b)
{
    if (isnan(keys[a]) != isnan(keys[b])) {
        return isnan(keys[b]);
    }
    return keys[a] == keys[b] || isnan(keys[a]) ? a < b : keys[a] > keys[b];
}

static void fill_randomly(double *keys, size_t count, uint64_t *seed)
{
    static const double special[] = {0.0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 5e-324, -5e-324};

    for (size_t i = 0; i < count; i++) {
        size_t choice = (size_t)(18 * random_uniform(seed));

        keys[i] = choice < 9 ? special[choice] : pow(random_normal(seed), 21);
    }
}

START_TEST(descending_order_is_stable_and_ends_with_nan)
{
    double keys[MAX_KEYS] = {0};
    uint64_t seed = 1;

    for (size_t count = 0; count < MAX_KEYS; count += 23) {
        fill_randomly(keys, count, &seed);
        uint32_t *order = rf_sort_order_descending(keys, count);

        for (size_t i = 1; i < count; i++) {
            ck_assert(precedes(keys, order[i - 1], order[i]));
        }
        free(order);
    }
}
END_TEST

START_TEST(the_highest_are_the_start_of_the_descending_order)
{
    double keys[MAX_KEYS] = {0};
    uint64_t seed = 3;

    for (size_t count = 0; count < MAX_KEYS; count += 23) {
        fill_randomly(keys, count, &seed);
        uint32_t *order = rf_sort_order_descending(keys, count);

        for (size_t most = 0; most < 100; most += 11) {
            uint32_t *highest = rf_sort_order_highest(keys, count, most);

            ck_assert_mem_eq(highest, order, RF_MIN(count, most) * sizeof *order);
            free(highest);
        }
        free(order);
    }
}
END_TEST

static int compare_integers(const void *a, const void *b)
{
    return RF_COMPARE(*(const int *)a, *(const int *)b);
}

START_TEST(one_item_out_of_place_is_noticed)
{
    int items[] = {1, 2, 4, 3};

    rf_sort(items, 4, sizeof *items, compare_integers);
    ck_assert_mem_eq(items, ((int[]){1, 2, 3, 4}), sizeof items);
}
END_TEST

static uint64_t tens_of(const void *item)
{
    return (uint64_t)(*(const int *)item / 10);
}

START_TEST(items_with_equal_keys_are_sorted_too)
{
    int items[MAX_KEYS];
    int expected[MAX_KEYS];
    uint64_t seed = 2;

    for (size_t count = 1; count < MAX_KEYS; count += 23) {
        for (size_t i = 0; i < count; i++) {
            items[i] = (int)(3000 * random_uniform(&seed));
            expected[i] = items[i];
        }
        qsort(expected, count, sizeof *expected, compare_integers);
        rf_sort_by_key(items, count, sizeof *items, tens_of, compare_integers);
        ck_assert_mem_eq(items, expected, count * sizeof *items);
    }
}
END_TEST

Suite *sort_suite(void)
{
    return suite_of("sort", (const TTest *[]){descending_order_is_stable_and_ends_with_nan,
                                              the_highest_are_the_start_of_the_descending_order,
                                              one_item_out_of_place_is_noticed,
                                              items_with_equal_keys_are_sorted_too, NULL});
}
