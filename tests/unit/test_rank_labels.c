#include "formats/common/local_number.h"
#include "formats/common/rank_names.h"
#include "suites.h"

#include "base/memory.h"
#include "formats/common/rank_labels.h"

/* The parts as "RANK:TEXT|". */
static void assert_split(const char *input, const char *expected)
{
    rf_rank_labels text = {0};
    rf_buffer parts = {0};

    rf_rank_labels_split(&text, rf_span_of(input));
    for (size_t i = 0; i < text.count; i++) {
        ck_assert_uint_eq(strlen(text.parts[i].text.start), text.parts[i].text.length);
        rf_buffer_print(&parts, "%d:%s|", text.parts[i].rank, text.parts[i].text.start);
    }
    ck_assert_str_eq(rf_buffer_text(&parts), expected);
    rf_buffer_release(&parts);
    rf_rank_labels_release(&text);
}

START_TEST(labels_sort_lines_by_rank)
{
    assert_split("a\nb", "-1:a\nb|");
    assert_split("job\n[1,10]<stdout>:a\n[1,2]<stderr>:\tb\r\n[1,10]<stdout>: c",
                 "-1:job\n|2:\tb\r\n|10:a\n c|");
    assert_split("[run@1,1][node:77]<stdout>: a\n[run@1,1][node:77]<stdout>:  b\n", "1:a\n b\n|");
    assert_split("[1] a\n[0] b\n[1] \n", "0:b\n|1:a\n\n|");
    assert_split(" 9: a\n10: b\nend\n", "-1:end\n|9:a\n|10:b\n|");
    assert_split("a\n1: b\nc\n", "-1:a\n1: b\nc\n|");
}
END_TEST

START_TEST(interrupted_lines_are_repaired)
{
    assert_split("[1,0]<stdout>:12[1,1]<stdout>:x\n[1,0]<stderr>:!\n[1,0]<stdout>:34",
                 "0:1234\n!\n|1:x\n|");
}
END_TEST

START_TEST(numbers_may_have_commas)
{
    double value;

    ck_assert(rf_local_number_parse(rf_span_of("0,25"), &value) && value == 0.25);
    ck_assert(rf_local_number_parse(rf_span_of("-1,5E+03"), &value) && value == -1500);
    ck_assert(!rf_local_number_parse(rf_span_of("1.234,5"), &value));
    ck_assert(!rf_local_number_parse(rf_span_of("1,234,567"), &value));
    ck_assert(!rf_local_number_parse(rf_span_of(",5"), &value));
    ck_assert(!rf_local_number_parse(rf_span_of("-,5"), &value));
    ck_assert(!rf_local_number_parse((rf_span){"5,5", 2}, &value));
    ck_assert(rf_local_number_parse_grouped(rf_span_of("1.234,5"), ',', &value) && value == 1234.5);
    ck_assert(rf_local_number_parse_grouped(rf_span_of("1,234"), '.', &value) && value == 1234);
    ck_assert(rf_local_number_parse_grouped(rf_span_of("1\u202F234"), ',', &value) &&
              value == 1234);
    ck_assert(!rf_local_number_parse_grouped(rf_span_of("1.5"), ',', &value));
}
END_TEST

START_TEST(names_give_ranks)
{
    ck_assert_int_eq(rf_rank_names_find("run.7/perf.3.txt.gz"), 3);
    ck_assert_int_eq(rf_rank_names_find("rank_000012.json"), 12);
    ck_assert_int_eq(rf_rank_names_find("out/1/rank.05/stderr"), 5);
    ck_assert_int_eq(rf_rank_names_find("repeat3.csv"), -1);
    ck_assert_int_eq(rf_rank_names_find("slurm-4711.out"), -1);
    ck_assert_int_eq(rf_rank_names_find("app-v1.2.3.txt"), -1);
}
END_TEST

START_TEST(names_that_differ_in_one_number_give_ranks)
{
    rf_source files[] = {{.path = "n4_00.csv", .claim.rank = -1},
                         {.path = "n4_01.csv", .claim.rank = -1},
                         {.path = "n4_02.txt", .claim.rank = -1}};
    int32_t *alike = rf_rank_names_find_all((rf_sources){files, 2});
    int32_t *unlike = rf_rank_names_find_all((rf_sources){files, 3});

    ck_assert(alike[0] == 0 && alike[1] == 1);
    ck_assert(unlike[0] == -1 && unlike[2] == -1);
    free(alike);
    free(unlike);
}
END_TEST

Suite *rank_labels_suite(void)
{
    return suite_of("rank_labels", (const TTest *const[]){
                                       labels_sort_lines_by_rank, interrupted_lines_are_repaired,
                                       numbers_may_have_commas, names_give_ranks,
                                       names_that_differ_in_one_number_give_ranks, NULL});
}
