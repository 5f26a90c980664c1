#include "suites.h"

/* This is more than two pieces, and no multiple of one. */
enum { COUNT = 11 };

START_TEST(all_get_the_error_of_the_lowest_process_that_failed)
{
    size_t size = rf_comm_size(world);
    size_t process = rf_comm_process(world);
    rf_error error = {0};

    ck_assert(rf_comm_agree(world, true, &error));
    for (size_t lowest = 0; lowest < size; lowest++) {
        bool ok = process < lowest || rf_fail(&error, "%zu", process);

        ck_assert(!rf_comm_agree(world, ok, &error));
        ck_assert_uint_eq(strtoul(error.message, NULL, 10), lowest);
        ck_assert_int_eq(error.status, RF_FAILED);
    }
}
END_TEST

START_TEST(only_the_first_process_decides_when_all_follow_it)
{
    bool is_first = rf_comm_is_root(world);
    rf_error error = {0};

    ck_assert(rf_comm_follow_root(world, is_first, &error));
    ck_assert(!rf_comm_follow_root(world, !is_first || rf_fail(&error, "first"), &error));
    ck_assert_str_eq(error.message, "first");
}
END_TEST

START_TEST(reductions_cover_every_piece)
{
    int64_t size = (int64_t)rf_comm_size(world);
    int64_t process = (int64_t)rf_comm_process(world);
    uint64_t sums[COUNT];
    int64_t minima[COUNT];
    int64_t maxima[COUNT];
    double owned[COUNT];

    for (int64_t i = 0; i < COUNT; i++) {
        sums[i] = (uint64_t)(i + process);
        minima[i] = maxima[i] = i - process;
        owned[i] = i % size == process ? -0.1 * (double)(i + 1) : 0;
    }
    rf_comm_sum(world, sums, COUNT);
    rf_comm_min(world, minima, COUNT);
    rf_comm_max(world, maxima, COUNT);
    rf_comm_allreduce_or(world, owned, COUNT);
    for (int64_t i = 0; i < COUNT; i++) {
        ck_assert_int_eq((int64_t)sums[i], size * i + size * (size - 1) / 2);
        ck_assert_int_eq(minima[i], i - size + 1);
        ck_assert_int_eq(maxima[i], i);
        ck_assert(owned[i] == -0.1 * (double)(i + 1));
    }
    ck_assert(rf_comm_any(world, process == size - 1));
    ck_assert(!rf_comm_any(world, false));
}
END_TEST

START_TEST(offsets_may_pass_32_bits)
{
    uint64_t *offsets = rf_comm_offsets(world, (uint64_t)(rf_comm_process(world) + 1) << 32);

    for (uint64_t process = 0; process <= rf_comm_size(world); process++) {
        ck_assert_uint_eq(offsets[process], (process * (process + 1) / 2) << 32);
    }
    free(offsets);
}
END_TEST

/* Process 1 has nothing to say. */
static void add_text_of(size_t process, rf_buffer *out)
{
    for (size_t i = 0; process != 1 && i < COUNT; i++) {
        rf_buffer_print(out, "%zu.%zu ", process, i);
    }
}

static void check_text_of_all(rf_buffer *got)
{
    rf_buffer expected = {0};

    for (size_t process = 0; process < rf_comm_size(world); process++) {
        add_text_of(process, &expected);
    }
    ck_assert_str_eq(rf_buffer_text(got), rf_buffer_text(&expected));
    rf_buffer_release(&expected);
}

START_TEST(gathering_keeps_the_order_of_the_processes)
{
    rf_buffer text = {0};

    add_text_of(rf_comm_process(world), &text);
    rf_comm_allgather(world, &text);
    check_text_of_all(&text);
    rf_buffer_release(&text);
}
END_TEST

static void pack_text(const void *text, rf_buffer *out)
{
    rf_span span = rf_buffer_span(text);

    rf_buffer_append(out, span.start, span.length);
}

static void append_text(void *text, rf_span packed)
{
    rf_buffer_append(text, packed.start, packed.length);
}

START_TEST(a_tree_reduction_merges_in_the_order_of_the_processes)
{
    rf_buffer text = {0};

    add_text_of(rf_comm_process(world), &text);
    rf_comm_tree_reduce(world, &text, pack_text, append_text);
    rf_comm_broadcast_buffer(world, 0, &text);
    check_text_of_all(&text);
    rf_buffer_release(&text);
}
END_TEST

START_TEST(a_split_keeps_the_order_within_each_group)
{
    size_t process = rf_comm_process(world);
    rf_comm *group = rf_comm_split(world, (int)(process % 2));

    ck_assert_uint_eq(rf_comm_process(group), process / 2);
    ck_assert_uint_eq(rf_comm_size(group), (rf_comm_size(world) + 1 - process % 2) / 2);
    rf_comm_destroy(group);
}
END_TEST

void test_comm(void)
{
    run_tests("comm", (const TTest *const[]){all_get_the_error_of_the_lowest_process_that_failed,
                                             only_the_first_process_decides_when_all_follow_it,
                                             reductions_cover_every_piece, offsets_may_pass_32_bits,
                                             gathering_keeps_the_order_of_the_processes,
                                             a_tree_reduction_merges_in_the_order_of_the_processes,
                                             a_split_keeps_the_order_within_each_group, NULL});
}
