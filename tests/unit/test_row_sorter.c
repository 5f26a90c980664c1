#include "suites.h"

#include "base/memory.h"
#include "report/render.h"
#include "report/row_sorter.h"

static const char *const summed[] = {"count", "percent", NULL};

/* The values have many ties, and their sums are exact in any order. */
static rf_table make_rows(size_t count)
{
    static const rf_column columns[] = {
        {"rank", RF_COLUMN_INTEGER},
        {"count", RF_COLUMN_INTEGER},
        {"percent", RF_COLUMN_REAL, "%"},
        {"name", RF_COLUMN_TEXT},
    };
    static const char *const names[] = {"", "MPI_Send", "a longer name"};
    rf_table table = rf_table_create("rows", columns, RF_COUNT_OF(columns));
    uint64_t seed = 5;

    for (size_t i = 0; i < count; i++) {
        rf_table_put_size(&table, i);
        rf_table_put_size(&table, (size_t)(1000 * random_uniform(&seed)));
        rf_table_put_real(&table, (int)(400 * random_uniform(&seed)) / 4.0);
        rf_table_put_text(&table, names[(size_t)(3 * random_uniform(&seed))]);
    }
    return table;
}

static void sort_in_memory(rf_table *table, const char *sort, rf_top top)
{
    size_t count = rf_table_row_count(table);
    bool *keep = rf_allocate(count, sizeof *keep);

    ck_assert(!sort || rf_reshape_sort(table, sort, &(rf_error){0}));
    for (size_t i = 0; i < count; i++) {
        keep[i] = rf_reshape_top_keeps(top, i, rf_table_row(table, i)[2].real);
    }
    rf_reshape_fold(table, keep, summed);
    free(keep);
}

static const rf_table *next_rows(void *sorter)
{
    return rf_row_sorter_next(sorter);
}

static const struct {
    size_t row_count;
    const char *sort;
    rf_top top;
    rf_style style;
} cases[] = {
    {0, "count", {0}, RF_STYLE_JSON},
    {0, NULL, {3}, RF_STYLE_TEXT},
    {1024, NULL, {0}, RF_STYLE_JSON},
    {3000, "name", {0}, RF_STYLE_TEXT},
    {3000, "count", {2048}, RF_STYLE_JSON},
    {65536, "count", {5}, RF_STYLE_CSV},
    {70000, NULL, {5}, RF_STYLE_TEXT},
    {70000, NULL, {0, 99}, RF_STYLE_CSV},
    {140000, "percent", {1500}, RF_STYLE_TSV},
    {140000, "count", {0}, RF_STYLE_CSV}, /* This one needs the scratch file. */
};

START_TEST(prints_what_sorting_in_memory_prints)
{
    rf_table table = make_rows(cases[_i].row_count);
    rf_row_sorter *sorter = rf_row_sorter_create(&table, cases[_i].sort, cases[_i].top, summed);
    char *texts[2];
    size_t lengths[2];
    FILE *streamed = open_memstream(&texts[0], &lengths[0]);
    FILE *whole = open_memstream(&texts[1], &lengths[1]);

    rf_row_sorter_add(sorter, &table);
    rf_row_sorter_finish(sorter);
    rf_render_stream((rf_row_source){next_rows, sorter}, cases[_i].style, 0, streamed);
    ck_assert(rf_row_sorter_check(sorter, &(rf_error){0}));
    sort_in_memory(&table, cases[_i].sort, cases[_i].top);
    rf_render(&table, cases[_i].style, 0, whole);
    fclose(streamed);
    fclose(whole);
    ck_assert(lengths[0] > 0 && strcmp(texts[0], texts[1]) == 0);
    free(texts[0]);
    free(texts[1]);
    rf_row_sorter_destroy(sorter);
    rf_table_release(&table);
}
END_TEST

START_TEST(a_scratch_file_that_cannot_be_made_is_an_error)
{
    rf_table table = make_rows(140000);
    rf_row_sorter *sorter = rf_row_sorter_create(&table, NULL, (rf_top){0}, NULL);
    rf_error error;

    setenv("TMPDIR", "/dev/null", 1);
    rf_row_sorter_add(sorter, &table);
    rf_row_sorter_finish(sorter);
    unsetenv("TMPDIR");
    ck_assert(!rf_row_sorter_check(sorter, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "TMPDIR"));
    rf_row_sorter_destroy(sorter);
    rf_table_release(&table);
}
END_TEST

Suite *row_sorter_suite(void)
{
    Suite *suite = suite_create("row_sorter");
    TCase *tests = tcase_create("row_sorter");

    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, prints_what_sorting_in_memory_prints, 0, RF_COUNT_OF(cases));
    tcase_add_test(tests, a_scratch_file_that_cannot_be_made_is_an_error);
    suite_add_tcase(suite, tests);
    return suite;
}
