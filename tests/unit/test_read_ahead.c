#include "suites.h"

#include "formats/common/read_ahead.h"

#include <limits.h>

START_TEST(from_disk_each_file_is_announced_once_before_it_is_read)
{
    rf_read_ahead ahead = {0};
    size_t announced = 1000;

    for (rf_partition unread = {1000, 1150}; unread.first < unread.end; unread.first++) {
        ahead.disk_blocks = -1;
        rf_partition due = rf_read_ahead_due(&ahead, unread);

        if (due.end > due.first) {
            ck_assert_uint_eq(due.first, announced);
            announced = due.end;
        }
        ck_assert_uint_gt(announced, unread.first);
        ck_assert_uint_le(announced, unread.first + 64);
    }
    ck_assert_uint_eq(announced, 1150);
}
END_TEST

START_TEST(from_the_cache_nothing_is_announced)
{
    rf_read_ahead ahead = {.disk_blocks = LONG_MAX};
    rf_partition due = rf_read_ahead_due(&ahead, (rf_partition){0, 100});

    ck_assert_uint_eq(due.first, due.end);
}
END_TEST

Suite *read_ahead_suite(void)
{
    return suite_of("read_ahead",
                    (const TTest *[]){from_disk_each_file_is_announced_once_before_it_is_read,
                                      from_the_cache_nothing_is_announced, NULL});
}
