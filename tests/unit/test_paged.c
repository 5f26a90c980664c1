#include "suites.h"

#include "analysis/waits/time_log.h"
#include "base/map.h"
#include "base/memory.h"

enum { ITEM_COUNT = 3000, KEY_COUNT = 200 };

START_TEST(a_paged_array_behaves_like_a_plain_one)
{
    rf_paged array = rf_paged_create(sizeof(size_t), 3, 16 * sizeof(size_t), 24 * sizeof(size_t));
    size_t plain[ITEM_COUNT];
    uint64_t seed = 1;
    rf_error error;

    for (size_t count = 1; count <= ITEM_COUNT; count++) {
        size_t changed = random_below(&seed, count);
        size_t read = random_below(&seed, count);

        *(size_t *)rf_paged_append(&array) = plain[count - 1] = count;
        *(size_t *)rf_paged_change(&array, changed) = plain[changed] = 7 * count;
        ck_assert_uint_eq(*(const size_t *)rf_paged_get(&array, read), plain[read]);
        rf_paged_get(&array, random_below(&seed, count));
    }
    ck_assert(array.file.path && rf_paged_check(&array, &error));
    rf_paged_release(&array);
}
END_TEST

START_TEST(time_log_lines_of_every_form_read_back)
{
    static const rf_time_log_line lines[] = {
        {0, 1},
        {8191, 262143},
        {8192, 1},
        {1, 262144},
        {5, UINT32_MAX},
        {5, UINT32_MAX + UINT64_C(1)},
        {(1 << 30) - 1, UINT64_MAX},
    };
    rf_paged time_log = rf_paged_create(sizeof(uint32_t), 1, 1000, 0);
    uint64_t at = 0;

    for (size_t i = 0; i < RF_COUNT_OF(lines); i++) {
        uint32_t words[RF_LONGEST_LINE];

        rf_paged_append_all(&time_log, words, rf_time_log_encode(words, lines[i]));
        ck_assert_uint_eq(rf_time_log_encode(words, (rf_time_log_line){lines[i].node, 0}), 0);
        ck_assert_uint_eq(rf_time_log_encode(words, (rf_time_log_line){RF_NONE, lines[i].ticks}),
                          0);
    }
    for (size_t i = 0; i < RF_COUNT_OF(lines); i++) {
        rf_time_log_line line = rf_time_log_next(&time_log, &at);

        ck_assert_uint_eq(line.node, lines[i].node);
        ck_assert_uint_eq(line.ticks, lines[i].ticks);
    }
    ck_assert_uint_eq(at, 14);
    rf_paged_release(&time_log);
}
END_TEST

START_TEST(taking_a_key_leaves_the_others_in_a_map)
{
    uint32_t *plain = rf_allocate_ids(KEY_COUNT);
    uint64_t seed = 2;
    rf_map map = {0};

    for (uint32_t step = 0; step < 5000; step++) {
        size_t added = random_below(&seed, KEY_COUNT);
        size_t taken = random_below(&seed, KEY_COUNT);

        rf_map_put(&map, added * added * added, step);
        plain[added] = step;
        ck_assert_uint_eq(rf_map_take(&map, taken * taken * taken), plain[taken]);
        plain[taken] = RF_NONE;
    }
    rf_map_release(&map);
    free(plain);
}
END_TEST

Suite *paged_suite(void)
{
    return suite_of("paged", (const TTest *[]){a_paged_array_behaves_like_a_plain_one,
                                               time_log_lines_of_every_form_read_back,
                                               taking_a_key_leaves_the_others_in_a_map, NULL});
}
