#include "suites.h"

#include "base/memory.h"
#include "parallel/share.h"

START_TEST(stretches_are_within_one_item_of_even)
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
        uint64_t *bounds = rf_share_bounds(weights, COUNT, parts);
        uint64_t *loads = rf_allocate_zeroed(parts, sizeof *loads);

        ck_assert(bounds[0] == 0 && bounds[parts] == COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            size_t owner = rf_share_owner(bounds, parts, i);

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
    uint64_t *bounds = rf_share_bounds((uint64_t[]){1, 1, 100, 1, 1}, 5, 3);

    ck_assert(bounds[1] == 2 && bounds[2] == 3);
    free(bounds);
}
END_TEST

Suite *share_suite(void)
{
    return suite_of("share", (const TTest *[]){stretches_are_within_one_item_of_even,
                                               a_heavy_item_gets_a_part_to_itself, NULL});
}
