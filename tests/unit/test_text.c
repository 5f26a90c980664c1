#include "suites.h"

#include "base/ranges.h"
#include "base/strings.h"
#include "base/utf8.h"

#include <stdio.h>

START_TEST(lines_lose_either_ending)
{
    rf_span rest = rf_span_of("one\r\n\ntwo");
    rf_span line;

    ck_assert(rf_span_next_line(&rest, &line) && rf_span_is(line, "one"));
    ck_assert(rf_span_next_line(&rest, &line) && rf_span_is(line, ""));
    ck_assert(rf_span_next_line(&rest, &line) && rf_span_is(line, "two"));
    ck_assert(!rf_span_next_line(&rest, &line));
}
END_TEST

START_TEST(a_last_empty_field_counts)
{
    rf_span rest = rf_span_of("a, b, ");
    size_t count = 0;

    for (rf_span field; rf_span_next_field(&rest, ", ", &field);) {
        count++;
    }
    ck_assert_uint_eq(count, 3);
}
END_TEST

START_TEST(misspellings_find_their_word)
{
    static const char *const words[] = {"summarize", "show", "merge"};

    ck_assert_str_eq(rf_text_nearest("sumarise", words, 3), "summarize");
    ck_assert_ptr_null(rf_text_nearest("quux-frobnicate", words, 3));
}
END_TEST

START_TEST(names_become_valid_utf8)
{
    rf_strings strings = {0};

    ck_assert_str_eq(rf_strings_keep_text(&strings, " caf\xE9 "), "caf\xC3\xA9");
    ck_assert_str_eq(rf_strings_keep_text(&strings, "caf\xC3\xA9"), "caf\xC3\xA9");
    ck_assert_uint_eq(strings.count, 1);
    ck_assert(!rf_utf8_is_valid(rf_span_of("\xC0\xAF")));
    ck_assert(!rf_utf8_is_valid(rf_span_of("\xED\xA0\x80")));
    ck_assert(!rf_utf8_is_valid(rf_span_of("\xE2\x82")));
    rf_strings_release(&strings);
}
END_TEST

START_TEST(a_stray_byte_spoils_no_other_word)
{
    static const char mixed[] = "gr\xF6\xDF"
                                "e, some padding to fill a whole block, gr\xC3\xB6\xC3\x9F"
                                "e\0!";
    rf_strings strings = {0};

    ck_assert_str_eq(rf_strings_keep(&strings, (rf_span){mixed, sizeof mixed - 1}),
                     "größe, some padding to fill a whole block, größe\xEF\xBF\xBD!");
    rf_strings_release(&strings);
}
END_TEST

START_TEST(any_bytes_become_valid_and_none_is_dropped)
{
    uint64_t state = 1;

    for (int round = 0; round < 2000; round++) {
        char bytes[6];
        rf_span text = {bytes, 1 + random_below(&state, sizeof bytes)};
        rf_buffer out = {0};

        for (size_t i = 0; i < text.length; i++) {
            bytes[i] = (char)(0x78 + random_below(&state, i == 0 || round % 2 ? 0x88 : 0x48));
        }
        rf_utf8_append_repaired(&out, text);
        ck_assert(rf_utf8_is_valid(rf_buffer_span(&out)));
        ck_assert(out.length >= text.length || rf_span_find(rf_buffer_span(&out), "\xEF\xBF\xBD"));
        rf_buffer_release(&out);
    }
}
END_TEST

START_TEST(control_characters_are_made_visible)
{
    rf_buffer out = {0};

    rf_utf8_append_printable(&out, rf_span_of("a\033[2J\xC2\x9B\xC3\xA9"));
    ck_assert_str_eq(rf_buffer_text(&out), "a\\x1b[2J\\x9b\xC3\xA9");
    rf_buffer_release(&out);
}
END_TEST

START_TEST(kept_strings_never_move)
{
    rf_strings strings = {0};
    const char *first = rf_strings_keep_text(&strings, "first");

    for (uint32_t i = 1; i < 20000; i++) {
        char name[16];

        snprintf(name, sizeof name, "%u", i);
        if (rf_strings_add(&strings, rf_span_of(name)) != i) {
            ck_abort_msg("%s was taken for another", name);
        }
    }
    ck_assert_ptr_eq(rf_strings_keep_text(&strings, "first"), first);
    ck_assert_uint_eq(rf_strings_find(&strings, rf_span_of("19999")), 19999);
    ck_assert_uint_eq(rf_strings_find(&strings, rf_span_of("20000")), RF_NONE);
    rf_strings_release(&strings);
}
END_TEST

START_TEST(ranges_are_sorted_and_joined)
{
    rf_ranges ranks = {0};
    rf_buffer text = {0};
    rf_error error;

    ck_assert(rf_ranges_parse(&ranks, "256,64-127,0-63,100", &error));
    rf_ranges_print(&ranks, 9, &text);
    ck_assert_str_eq(rf_buffer_text(&text), "0-127,256");
    ck_assert_uint_eq(rf_ranges_size(&ranks), 129);
    ck_assert(rf_ranges_contain(&ranks, 127) && !rf_ranges_contain(&ranks, 128));
    rf_ranges_release(&ranks);
    rf_buffer_release(&text);
}
END_TEST

START_TEST(bad_ranges_are_wrong_usage)
{
    static const char *const texts[] = {"", "3-1", "1,,2", "-1", "1-", "a", "1-2-3"};

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        rf_ranges ranks = {0};
        rf_error error = {0};

        ck_assert_msg(!rf_ranges_parse(&ranks, texts[i], &error), "accepted '%s'", texts[i]);
        ck_assert_int_eq(error.status, RF_WRONG_USAGE);
    }
}
END_TEST

Suite *text_suite(void)
{
    return suite_of("text", (const TTest *[]){lines_lose_either_ending, a_last_empty_field_counts,
                                              misspellings_find_their_word, names_become_valid_utf8,
                                              a_stray_byte_spoils_no_other_word,
                                              any_bytes_become_valid_and_none_is_dropped,
                                              control_characters_are_made_visible,
                                              kept_strings_never_move, ranges_are_sorted_and_joined,
                                              bad_ranges_are_wrong_usage, NULL});
}
