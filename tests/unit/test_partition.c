#include "suites.h"

#include "base/memory.h"
#include "comm/partition.h"

START_TEST(ranges_are_within_one_item_of_even)
{
    enum { COUNT = 50, HEAVIEST = 1000 };
    uint64_t weights[COUNT];
    uint64_t total = 0;
    uint64_t seed = 4;

    for (size_t i = 0; i < COUNT; i++) {
        weights[i] = (uint64_t)(HEAVIEST * random_uniform(&seed));
        total += weights[i];
    }
    for (size_t parts = 1; parts < 2 * COUNT; parts += 3) {
        uint64_t *bounds = rf_partition_bounds(weights, COUNT, parts);
        uint64_t *loads = rf_allocate_zeroed(parts, sizeof *loads);

        ck_assert(bounds[0] == 0 && bounds[parts] == COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            size_t owner = rf_partition_owner(bounds, parts, i);

            loads[owner] += weights[i];
            ck_assert(bounds[owner] <= i && i < bounds[owner + 1]);
            ck_assert_uint_le(loads[owner], total / parts + HEAVIEST);
        }
        free(bounds);
        free(loads);
    }
}
END_TEST

START_TEST(a_heavy_item_gets_a_part_to_itself)
{
    uint64_t *bounds = rf_partition_bounds((uint64_t[]){1, 1, 100, 1, 1}, 5, 3);

    ck_assert(bounds[1] == 2 && bounds[2] == 3);
    free(bounds);
}
END_TEST

enum { FEW_ITEMS = 8, FEW_PARTS = 3 };

static uint64_t heaviest_load(const uint64_t *weights, const uint64_t *bounds)
{
    uint64_t heaviest = 0;

    for (size_t part = 0; part < FEW_PARTS; part++) {
        uint64_t load = 0;

        for (size_t i = bounds[part]; i < bounds[part + 1]; i++) {
            load += weights[i];
        }
        heaviest = RF_MAX(heaviest, load);
    }
    return heaviest;
}

START_TEST(no_other_division_is_lighter)
{
    uint64_t seed = 5;

    for (size_t trial = 0; trial < 500; trial++) {
        uint64_t weights[FEW_ITEMS];
        uint64_t lightest = UINT64_MAX;

        for (size_t i = 0; i < FEW_ITEMS; i++) {
            weights[i] = random_below(&seed, (size_t)1 << random_below(&seed, 8));
        }
        for (uint64_t second = 0; second <= FEW_ITEMS; second++) {
            for (uint64_t third = second; third <= FEW_ITEMS; third++) {
                uint64_t load = heaviest_load(weights, (uint64_t[]){0, second, third, FEW_ITEMS});

                lightest = RF_MIN(lightest, load);
            }
        }
        uint64_t *bounds = rf_partition_bounds(weights, FEW_ITEMS, FEW_PARTS);

        ck_assert_uint_eq(bounds[FEW_PARTS], FEW_ITEMS);
        ck_assert_uint_eq(heaviest_load(weights, bounds), lightest);
        free(bounds);
    }
}
END_TEST

Suite *partition_suite(void)
{
    return suite_of("partition", (const TTest *[]){ranges_are_within_one_item_of_even,
                                                   a_heavy_item_gets_a_part_to_itself,
                                                   no_other_division_is_lighter, NULL});
}
