#include "suites.h"

#include "base/number.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

START_TEST(reals_have_the_bits_of_strtod)
{
    uint64_t seed = 1;

    for (int i = 0; i < 20000; i++) {
        double magnitude = pow(10, 40 * random_uniform(&seed) - 20);
        char text[80];
        double parsed;

        snprintf(text, sizeof text, i % 2 ? "%.*G" : "%.*f", i % 19,
                 magnitude * random_normal(&seed));
        if (!rf_number_parse_real(rf_span_of(text), &parsed) || parsed != strtod(text, NULL)) {
            ck_abort_msg("misread %s", text);
        }
    }
}
END_TEST

START_TEST(the_fast_way_reads_what_the_general_way_does)
{
    static const char bytes[] = "00112345678999  .e-/:\xFF";
    uint64_t seed = 2;

    for (int i = 0; i < 50000; i++) {
        size_t length = 1 + (size_t)i % 11;
        char text[12] = {0};
        double fast = -1;
        double general = -1;

        for (size_t at = 0; at < length; at++) {
            text[at] = bytes[random_below(&seed, sizeof bytes - 1)];
        }
        if (rf_number_scan_usual_real((rf_span){text, length}, &fast) !=
                rf_number_scan_real(text, &general) ||
            fast != general) {
            ck_abort_msg("misread '%s'", text);
        }
    }
}
END_TEST

START_TEST(other_text_is_no_real)
{
    static const char *const texts[] = {"",    "-",   ".",     "1e",   "1x",
                                        "nan", "inf", "1e999", "0x10", "1 2"};
    double value;

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        ck_assert_msg(!rf_number_parse_real(rf_span_of(texts[i]), &value), "accepted '%s'",
                      texts[i]);
    }
}
END_TEST

START_TEST(integers_stop_at_their_limits)
{
    int64_t wide;
    int32_t index;

    ck_assert(rf_number_parse_integer(rf_span_of("-9223372036854775808"), &wide));
    ck_assert(wide == INT64_MIN);
    ck_assert(!rf_number_parse_integer(rf_span_of("9223372036854775808"), &wide));
    ck_assert(!rf_number_parse_index(rf_span_of("2147483648"), &index));
    ck_assert(!rf_number_parse_index(rf_span_of("-0"), &index));
    ck_assert(!rf_number_parse_index(rf_span_of(""), &index));
}
END_TEST

START_TEST(printed_reals_are_short_and_exact)
{
    rf_buffer text = {0};

    rf_number_print_real(&text, 0.1);
    rf_buffer_append_text(&text, " ");
    rf_number_print_real(&text, 0.1 + 0.2);
    ck_assert_str_eq(rf_buffer_text(&text), "0.1 0.30000000000000004");
    rf_buffer_release(&text);
}
END_TEST

START_TEST(times_need_a_unit)
{
    double seconds;

    ck_assert(rf_units_parse_seconds(rf_span_of("2.5us"), &seconds) && seconds == 2.5e-6);
    ck_assert(rf_units_parse_seconds(rf_span_of("2 min"), &seconds) && seconds == 120);
    ck_assert(rf_units_parse_seconds(rf_span_of("0"), &seconds) && seconds == 0);
    ck_assert(!rf_units_parse_seconds(rf_span_of("2.5"), &seconds));
    ck_assert(!rf_units_parse_seconds(rf_span_of("-1s"), &seconds));
}
END_TEST

START_TEST(labels_have_three_digits)
{
    rf_label rounded_up = rf_units_label_seconds(0.99996);
    rf_label small = rf_units_label_seconds(1.254e-5);
    rf_label count = rf_units_label_count(-123456);

    ck_assert_str_eq(rounded_up.text, "1.00 s");
    ck_assert_str_eq(small.text, "12.5 us");
    ck_assert_str_eq(count.text, "-123,456");
}
END_TEST

Suite *number_suite(void)
{
    return suite_of("number",
                    (const TTest *[]){reals_have_the_bits_of_strtod,
                                      the_fast_way_reads_what_the_general_way_does,
                                      other_text_is_no_real, integers_stop_at_their_limits,
                                      printed_reals_are_short_and_exact, times_need_a_unit,
                                      labels_have_three_digits, NULL});
}
