#include "suites.h"

#include "analysis/unify/unify_profile.h"

enum { RANKS = 7, DEPTH = 4 };

/* Ranks share some paths and have others of their own, and meet the names in different orders. */
static void add_rank(rf_profile *profile, int32_t rank)
{
    static const char *const names[] = {"solve", "main", "halo", "MPI_Wait()", "init"};
    uint32_t time = rf_metrics_add_time(&profile->metrics);
    rf_location *location = rf_profile_add_location(profile, rank, 0, "made", &time, 1);
    uint32_t node = RF_NONE;

    rf_regions_add(&profile->regions, rf_span_of("unused"));
    rf_profile_raise_tree_kind(profile, RF_TREE_EXACT);
    for (int32_t depth = 0; depth < DEPTH; depth++) {
        const char *name = names[(size_t)(depth == 0 ? 1 : rank * depth) % RF_COUNT_OF(names)];

        node = rf_tree_child(&profile->tree, node,
                             rf_regions_add(&profile->regions, rf_span_of(name)));
        double *cells = rf_values_add(&location->tree, node);

        cells[RF_CALLS] = 1;
        cells[RF_EXCLUSIVE(0)] = rank + 1;
        cells[RF_INCLUSIVE(0)] = (rank + 1) * (DEPTH - depth);
    }
}

/* The ranks are dealt out in turn, and from the last, so that nearly all must move. */
static rf_profile unify_on(const rf_comm *comm)
{
    rf_profile profile = {0};
    rf_error error;

    for (int32_t rank = RANKS - 1; rank >= 0; rank--) {
        if ((size_t)rank % rf_comm_size(comm) == rf_comm_process(comm)) {
            add_rank(&profile, rank);
        }
    }
    ck_assert(rf_unify_profile(comm, &profile, &error));
    ck_assert(rf_profile_is_valid(&profile));
    return profile;
}

static void check_same_values(const rf_values *got, const rf_values *expected)
{
    ck_assert_uint_eq(got->count, expected->count);
    ck_assert_mem_eq(got->index, expected->index, got->count * sizeof *got->index);
    ck_assert_mem_eq(got->cells, expected->cells,
                     got->count * rf_values_width(got) * sizeof *got->cells);
}

START_TEST(the_profile_is_that_of_one_process)
{
    rf_comm *alone = rf_comm_create_single();
    rf_profile expected = unify_on(alone);
    rf_profile got = unify_on(world);
    uint64_t location_count = got.location_count;

    ck_assert_uint_eq(got.regions.count, 5);
    ck_assert_str_eq(got.regions.items[0].name, "MPI_Wait()");
    ck_assert_uint_eq(got.tree.count, 1 + 5 * (DEPTH - 1));
    ck_assert_mem_eq(got.tree.nodes, expected.tree.nodes, got.tree.count * sizeof(rf_node));
    rf_comm_sum(world, &location_count, 1);
    ck_assert_uint_eq(location_count, RANKS);
    for (size_t i = 0; i < got.location_count; i++) {
        size_t rank = got.first_location + i;

        ck_assert_uint_eq((size_t)got.locations[i].facts.rank, rank);
        check_same_values(&got.locations[i].tree, &expected.locations[rank].tree);
        check_same_values(&got.locations[i].flat, &expected.locations[rank].flat);
    }
    rf_profile_release(&got);
    rf_profile_release(&expected);
    rf_comm_destroy(alone);
}
END_TEST

START_TEST(a_rank_that_two_processes_read_fails_on_all)
{
    rf_profile profile = {0};
    rf_error error;

    if (rf_comm_is_root(world)) {
        add_rank(&profile, 5);
    }
    if (rf_comm_process(world) == rf_comm_size(world) - 1) {
        add_rank(&profile, 5);
    }
    ck_assert(!rf_comm_agree(world, rf_unify_profile(world, &profile, &error), &error));
    ck_assert_ptr_nonnull(strstr(error.message, "both give 'time'"));
    rf_profile_release(&profile);
}
END_TEST

void test_unify(void)
{
    run_tests("unify", (const TTest *const[]){the_profile_is_that_of_one_process,
                                              a_rank_that_two_processes_read_fails_on_all, NULL});
}
