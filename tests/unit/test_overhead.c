/* Overhead correction, on a made profile whose true times and costs are known. */
#include "suites.h"

#include "analysis/overhead/overhead.h"
#include "analysis/overhead/uncounted_calls.h"
#include "analysis/unify/unify_profile.h"

#include <math.h>

static const rf_call_cost COST = {4e-6, 2.5e-6, 0.5e-6};
static const double TINY_WORK = 1e-8;

/* `main` calls `step` from `setup` and from `loop`, and each `step` calls `tiny` 1,000 times. */
enum { MAIN, SETUP, EARLY_STEP, EARLY_TINY, LOOP, LATE_STEP, LATE_TINY, BIG, NODE_COUNT };

typedef struct {
    const char *name;
    uint32_t parent;
    double calls;
    double work; /* true exclusive seconds */
} planted_node;

static const planted_node NODES[NODE_COUNT] = {
    {"main", RF_NONE, 1, 0.01},
    {"setup", MAIN, 1, 0.02},
    {"step", SETUP, 20, 0.002},
    {"tiny", EARLY_STEP, 20e3, 20e3 * 1e-8},
    {"loop", MAIN, 1, 0.01},
    {"step", LOOP, 2000, 0.2},
    {"tiny", LATE_STEP, 2e6, 2e6 * 1e-8},
    {"big", MAIN, 1, 0.5},
};

static double true_total(void)
{
    double total = 0;

    for (size_t i = 0; i < NODE_COUNT; i++) {
        total += NODES[i].work;
    }
    return total;
}

/* `uncounted` calls of `tiny` come after it was throttled. */
static void measure(double uncounted, double cells[][4])
{
    for (size_t i = NODE_COUNT; i-- > 0;) {
        double lost = i == LATE_TINY ? uncounted : 0;

        cells[i][RF_CALLS] = NODES[i].calls - lost;
        cells[i][RF_EXCLUSIVE(0)] +=
            NODES[i].work - lost * TINY_WORK + rf_correction_cost_of(COST, cells[i]);
        cells[i][RF_INCLUSIVE(0)] += cells[i][RF_EXCLUSIVE(0)];
        if (i != MAIN) {
            double *parent = cells[NODES[i].parent];

            parent[RF_CHILD_CALLS] += cells[i][RF_CALLS];
            parent[RF_EXCLUSIVE(0)] += lost * (TINY_WORK + COST.throttled);
            parent[RF_INCLUSIVE(0)] += cells[i][RF_INCLUSIVE(0)];
        }
    }
}

static void add_rank(rf_profile *profile, int32_t rank, double uncounted)
{
    uint32_t time = rf_metrics_add_time(&profile->metrics);
    rf_location *location = rf_profile_add_location(profile, rank, 0, "made", &time, 1);
    double cells[NODE_COUNT][4] = {{0}};
    uint32_t ids[NODE_COUNT];

    measure(uncounted, cells);
    for (size_t i = 0; i < NODE_COUNT; i++) {
        uint32_t region = rf_regions_add(&profile->regions, rf_span_of(NODES[i].name));

        ids[i] = rf_tree_child(&profile->tree, i == MAIN ? RF_NONE : ids[NODES[i].parent], region);
        rf_values_copy_cells(rf_values_add(&location->tree, ids[i]), cells[i], 4);
        if (uncounted > 0 && (i == EARLY_TINY || i == LATE_TINY)) {
            region = rf_regions_add(&profile->regions, rf_span_of("tiny" RF_THROTTLED_SUFFIX));
        }
        rf_values_copy_cells(rf_values_add(&location->flat, region), cells[i], 4);
    }
}

/* Two ranks; the first is throttled if `uncounted` is not 0, and the second if `also` is not. */
static rf_profile make_profile(double uncounted, double also, rf_correction_request request)
{
    rf_comm *comm = rf_comm_create_single();
    rf_profile profile = {.tree_kind = RF_TREE_EXACT};
    rf_error error;

    add_rank(&profile, 0, uncounted);
    add_rank(&profile, 1, also);
    ck_assert(rf_unify_profile(comm, &profile, &error));
    ck_assert(rf_overhead_correct(&(rf_context){comm}, &profile, request, &error));
    rf_comm_destroy(comm);
    return profile;
}

static double time_of(const rf_profile *profile, const char *name, size_t cell)
{
    uint32_t region = rf_regions_find(&profile->regions, name);

    return rf_values_find(&profile->locations[0].flat, region)[cell];
}

static rf_correction_request to_baseline(double seconds)
{
    return (rf_correction_request){RF_CORRECT_TO_BASELINE, .baseline = seconds};
}

START_TEST(the_true_cost_gives_the_true_times_and_can_be_undone)
{
    rf_profile measured = make_profile(0, 0, (rf_correction_request){0});
    rf_profile profile = make_profile(0, 0, (rf_correction_request){RF_CORRECT_BY_COST, COST});

    ck_assert_double_eq_tol(time_of(&profile, "step", RF_EXCLUSIVE(0)), 0.202, 1e-9);
    ck_assert_double_eq_tol(time_of(&profile, "main", RF_INCLUSIVE(0)), true_total(), 1e-9);
    ck_assert_double_eq(profile.overhead.clamped, 0);
    rf_correction_undo(&profile.locations[0]);
    ck_assert_double_eq_tol(time_of(&profile, "loop", RF_INCLUSIVE(0)),
                            time_of(&measured, "loop", RF_INCLUSIVE(0)), 1e-9);
    rf_profile_release(&measured);
    rf_profile_release(&profile);
}
END_TEST

START_TEST(what_is_not_there_is_clamped)
{
    double cells[] = {10, 4, 30, 30}; /* calls, child calls, inclusive, exclusive */
    rf_corrected amount = rf_correction_of((rf_call_cost){5, 3, 1}, cells, 100);

    ck_assert(amount.removed == 30 && amount.clamped == 8 && amount.throttled == 0);
}
END_TEST

START_TEST(uncounted_calls_follow_from_an_earlier_path)
{
    rf_profile profile = make_profile(1.92e6, 0, (rf_correction_request){0});
    rf_uncounted_calls uncounted = rf_uncounted_calls_estimate(&profile);
    int callers = 0;
    double total = 0;

    for (size_t entry = 0; entry < NODE_COUNT; entry++) {
        callers += !isnan(uncounted.calls[0][entry]);
        total += fmax(uncounted.calls[0][entry], 0);
    }
    ck_assert_int_eq(callers, 2);
    ck_assert_double_eq_tol(total, 1.92e6, 1e-3);
    ck_assert_uint_eq(uncounted.counted, 100000);
    ck_assert_ptr_null(uncounted.calls[1]);
    rf_uncounted_calls_release(&uncounted);
    rf_profile_release(&profile);
}
END_TEST

START_TEST(a_baseline_is_met_however_many_calls_went_uncounted)
{
    uint64_t seed = 7;

    for (int round = 0; round < 20; round++) {
        double uncounted = 1 + floor(1.92e6 * random_uniform(&seed));
        rf_profile profile = make_profile(uncounted, uncounted, to_baseline(true_total()));

        ck_assert_double_eq_tol(time_of(&profile, "main", RF_INCLUSIVE(0)), true_total(), 1e-6);
        ck_assert_double_eq_tol(time_of(&profile, "big", RF_EXCLUSIVE(0)), 0.5, 1e-4);
        ck_assert_double_eq_tol(time_of(&profile, "step", RF_EXCLUSIVE(0)), 0.21, 0.025);
        rf_profile_release(&profile);
    }
}
END_TEST

START_TEST(an_impossible_baseline_takes_no_real_work)
{
    rf_profile profile = make_profile(1.92e6, 1.92e6, to_baseline(0.1));

    ck_assert_double_eq_tol(time_of(&profile, "big", RF_EXCLUSIVE(0)), 0.5, 1e-4);
    ck_assert_double_lt(profile.overhead.full, 3 * COST.full);
    rf_profile_release(&profile);
}
END_TEST

Suite *overhead_suite(void)
{
    return suite_of("overhead",
                    (const TTest *[]){the_true_cost_gives_the_true_times_and_can_be_undone,
                                      what_is_not_there_is_clamped,
                                      uncounted_calls_follow_from_an_earlier_path,
                                      a_baseline_is_met_however_many_calls_went_uncounted,
                                      an_impossible_baseline_takes_no_real_work, NULL});
}
