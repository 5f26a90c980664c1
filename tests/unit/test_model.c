#include "suites.h"

#include "analysis/unify/unify_profile.h"
#include "base/memory.h"
#include "model/unfold.h"

#include <math.h>

static uint32_t add_node(rf_profile *profile, uint32_t parent, const char *name)
{
    return rf_tree_child(&profile->tree, parent,
                         rf_regions_add(&profile->regions, rf_span_of(name)));
}

static void add_entry(rf_values *values, uint32_t index, double inclusive, double exclusive)
{
    double *cells = rf_values_add(values, index);

    cells[RF_CALLS] = 1;
    cells[RF_INCLUSIVE(0)] = inclusive;
    cells[RF_EXCLUSIVE(0)] = exclusive;
}

static rf_location *add_location(rf_profile *profile, int32_t rank, const char *metric)
{
    uint32_t id = rf_metrics_add(&profile->metrics, rf_span_of(metric), "", RF_METRIC_TOTAL);

    return rf_profile_add_location(profile, rank, 0, metric, &id, 1);
}

static bool unify(rf_profile *profile, rf_error *error)
{
    rf_comm *comm = rf_comm_create_single();
    bool ok = rf_unify_profile(comm, profile, error);

    rf_comm_destroy(comm);
    return ok;
}

START_TEST(recursion_counts_once_in_the_flat_table)
{
    rf_profile profile = {0};
    rf_error error;
    uint32_t outer = add_node(&profile, RF_NONE, "solve");
    uint32_t inner = add_node(&profile, outer, "solve");
    rf_location *location = add_location(&profile, 0, RF_TIME);

    add_node(&profile, outer, "never called");
    add_entry(&location->tree, inner, 3, 3);
    add_entry(&location->tree, outer, 10, 7);
    ck_assert(unify(&profile, &error) && rf_profile_is_valid(&profile));
    ck_assert_uint_eq(profile.regions.count, 1);
    const double *cells = rf_values_find(&profile.locations[0].flat, 0);

    ck_assert(cells[RF_CALLS] == 2 && cells[RF_INCLUSIVE(0)] == 10 && cells[RF_EXCLUSIVE(0)] == 10);
    rf_profile_release(&profile);
}
END_TEST

START_TEST(other_metrics_of_a_location_join_and_the_same_is_refused)
{
    rf_profile profile = {0};
    rf_error error;

    add_entry(&add_location(&profile, 5, "cycles")->tree, add_node(&profile, RF_NONE, "a"), 9, 9);
    add_entry(&add_location(&profile, 5, RF_TIME)->tree, add_node(&profile, RF_NONE, "b"), 2, 2);
    ck_assert(unify(&profile, &error) && rf_profile_is_valid(&profile));
    ck_assert_uint_eq(profile.location_count, 1);
    const double *cells = rf_values_find(&profile.locations[0].flat, 0);

    ck_assert(isnan(cells[RF_EXCLUSIVE(0)]) && cells[RF_EXCLUSIVE(1)] == 9);
    add_location(&profile, 5, "cycles");
    ck_assert(!unify(&profile, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "rankfold diff"));
    rf_profile_release(&profile);
}
END_TEST

START_TEST(random_and_very_deep_trees_are_sorted)
{
    enum { RANDOM_NODES = 3000, DEPTH = 200000 };
    rf_profile profile = {0};
    rf_location *location = add_location(&profile, 0, RF_TIME);
    uint32_t node = RF_NONE;
    uint64_t seed = 3;
    rf_error error;

    for (size_t i = 0; i < RANDOM_NODES + DEPTH; i++) {
        char name[] = {(char)('a' + 26 * random_uniform(&seed)), '\0'};
        uint32_t any = (uint32_t)random_below(&seed, profile.tree.count + 1) - 1;

        node = add_node(&profile, i < RANDOM_NODES ? any : node, name);
        add_entry(&location->tree, node, 1, 1);
    }
    size_t count = profile.tree.count;

    ck_assert(unify(&profile, &error) && rf_profile_is_valid(&profile));
    ck_assert_uint_eq(profile.tree.count, count);
    rf_profile_release(&profile);
}
END_TEST

static double sum_of_exclusive(const rf_values *values)
{
    double sum = 0;

    for (size_t entry = 0; entry < values->count; entry++) {
        sum += rf_values_cells(values, entry)[RF_EXCLUSIVE(0)];
    }
    return sum;
}

START_TEST(unfolding_splits_in_proportion)
{
    enum { A = 1, B, SHARED, LEAF };
    /* Calls, child calls, inclusive and exclusive. The last edge closes a cycle. */
    static const double cells[][4] = {{1, 1, 4, 0}, {1, 1, 2, 0}, {1, 1, 4, 1},
                                      {1, 1, 2, 1}, {8, 1, 4, 3}, {1, 0, 1, 1}};
    rf_edge edges[] = {
        {RF_TOP_CONTEXT, A, A, cells[0]}, {RF_TOP_CONTEXT, B, B, cells[1]},
        {A, SHARED, SHARED, cells[2]},    {B, SHARED, SHARED, cells[3]},
        {SHARED, LEAF, LEAF, cells[4]},   {LEAF, SHARED, SHARED, cells[5]},
    };
    rf_tree tree = {0};
    rf_values values = {.metric_count = 1};

    rf_unfold(edges, RF_COUNT_OF(edges), LEAF + 1, &tree, &values);
    const double *heaviest_leaf = rf_values_cells(&values, edges[4].heaviest_node);

    ck_assert_uint_eq(tree.count, 8);
    ck_assert_double_eq_tol(heaviest_leaf[RF_CALLS], 6, 1e-12);
    ck_assert_double_eq_tol(heaviest_leaf[RF_INCLUSIVE(0)], 3, 1e-12);
    ck_assert_double_eq_tol(sum_of_exclusive(&values), 6, 1e-12);
    rf_tree_release(&tree);
    rf_values_release(&values);
}
END_TEST

START_TEST(unfolding_an_exponential_ladder_stops_and_conserves_time)
{
    enum { RUNGS = 60 };
    static const double passing[] = {1, 1, 1, 0};
    static const double working[] = {1, 0, 1, 1};
    rf_edge edges[2 * RUNGS];
    rf_tree tree = {0};
    rf_values values = {.metric_count = 1};

    for (uint32_t i = 0; i < 2 * RUNGS; i++) {
        edges[i] = (rf_edge){i / 2, i / 2 + 1, i, i / 2 + 1 == RUNGS ? working : passing};
    }
    rf_unfold(edges, RF_COUNT_OF(edges), RUNGS + 1, &tree, &values);
    ck_assert_uint_le(tree.count, RF_UNFOLD_MAX_POOLED_NODES + 2 * RUNGS);
    ck_assert_double_eq_tol(sum_of_exclusive(&values), 2, 1e-9);
    rf_tree_release(&tree);
    rf_values_release(&values);
}
END_TEST

START_TEST(entries_are_found_among_any_gaps)
{
    enum { IDS = 8 };

    for (uint32_t present = 0; present < 1U << IDS; present++) {
        rf_values values = {.metric_count = 1};

        for (uint32_t id = 0; id < IDS; id++) {
            if (present >> id & 1) {
                rf_values_add(&values, id)[RF_CALLS] = id;
            }
        }
        for (uint32_t id = 0; id <= IDS; id++) {
            const double *cells = rf_values_find(&values, id);

            ck_assert(present >> id & 1 ? cells && cells[RF_CALLS] == id : !cells);
            ck_assert_uint_eq(rf_values_count_below(&values, id),
                              (unsigned)__builtin_popcount(present & ((1U << id) - 1)));
        }
        rf_values_release(&values);
    }
}
END_TEST

Suite *model_suite(void)
{
    return suite_of(
        "model",
        (const TTest *[]){entries_are_found_among_any_gaps, recursion_counts_once_in_the_flat_table,
                          other_metrics_of_a_location_join_and_the_same_is_refused,
                          random_and_very_deep_trees_are_sorted, unfolding_splits_in_proportion,
                          unfolding_an_exponential_ladder_stops_and_conserves_time, NULL});
}
