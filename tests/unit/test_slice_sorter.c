#include "suites.h"

#include "formats/common/slice_sorter.h"

enum { SLICE_COUNT = 5000, TRACK_COUNT = 4 };

typedef struct {
    rf_slice last;
    size_t count;
    bool is_seen[SLICE_COUNT];
} tally;

static bool take(void *state, const rf_slice *slice)
{
    tally *seen = state;
    const rf_slice *last = &seen->last;
    bool is_inner = slice->end != last->end ? slice->end < last->end : slice->order > last->order;

    ck_assert(slice->start != last->start ? slice->start > last->start : is_inner);
    ck_assert(slice->track == last->track && !seen->is_seen[slice->order]);
    seen->is_seen[slice->order] = true;
    seen->last = *slice;
    seen->count++;
    return true;
}

static void check_sorting(size_t run_length)
{
    rf_slice_sorter *sorter = rf_slice_sorter_create(run_length);
    tally seen = {0};
    uint64_t seed = run_length;
    rf_error error;

    for (uint32_t i = 0; i < SLICE_COUNT; i++) {
        rf_slice slice = {(int64_t)random_below(&seed, 200), .order = i};

        slice.end = slice.start + (int64_t)random_below(&seed, 3);
        slice.track = 2 * (uint32_t)random_below(&seed, TRACK_COUNT);
        ck_assert(rf_slice_sorter_add(sorter, &slice, &error));
    }
    ck_assert(rf_slice_sorter_finish(sorter, &error));
    for (uint32_t track = 0; track <= 2 * TRACK_COUNT; track++) {
        seen.last = (rf_slice){-1, .track = track};
        ck_assert(rf_slice_sorter_read(sorter, track, take, &seen, &error));
    }
    ck_assert_uint_eq(seen.count, SLICE_COUNT);
    rf_slice_sorter_destroy(sorter);
}

START_TEST(slices_come_back_sorted_from_memory_and_from_any_number_of_runs)
{
    check_sorting(SLICE_COUNT);
    check_sorting(SLICE_COUNT - 1);
    check_sorting(700);
    check_sorting(7);
}
END_TEST

Suite *slice_sorter_suite(void)
{
    return suite_of(
        "slice_sorter",
        (const TTest *[]){slices_come_back_sorted_from_memory_and_from_any_number_of_runs, NULL});
}
