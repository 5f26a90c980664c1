#include "suites.h"

#include "base/memory.h"
#include "batch/allocation.h"
#include "batch/schedule.h"

#include <math.h>

/* When the last process ends, if each slot starts once all its processes are free. */
static double simulate(const rf_load *loads, const rf_slot *slots, size_t count, size_t processes)
{
    double *free_at = rf_allocate_zeroed(processes, sizeof *free_at);
    double end = 0;

    for (const rf_slot *slot = slots; slot < slots + count; slot++) {
        double *own = free_at + slot->first_process;
        double start = 0;

        for (size_t i = 0; i < slot->process_count; i++) {
            start = fmax(start, own[i]);
        }
        for (size_t i = 0; i < slot->process_count; i++) {
            own[i] = start + loads[slot->load].seconds / (double)slot->process_count;
        }
        end = fmax(end, own[0]);
    }
    free(free_at);
    return end;
}

START_TEST(any_batch_is_covered_once_and_ends_near_the_ideal_time)
{
    enum { MAX_LOADS = 60 };
    uint64_t seed = 1;

    for (int trial = 0; trial < 500; trial++) {
        size_t count = 1 + (size_t)(MAX_LOADS * pow(random_uniform(&seed), 2));
        size_t processes = 1 + (size_t)(40 * random_uniform(&seed));
        rf_load loads[MAX_LOADS];
        bool is_placed[MAX_LOADS] = {0};
        double total = 0;

        for (size_t i = 0; i < count; i++) {
            loads[i] = (rf_load){100 * exp(trial % 3 * random_normal(&seed)), 1, 1000};
            total += loads[i].seconds;
        }
        rf_slot *slots = rf_schedule(loads, count, processes);

        for (const rf_slot *slot = slots; slot < slots + count; slot++) {
            ck_assert(!is_placed[slot->load] && slot->process_count > 0);
            ck_assert_uint_le(slot->first_process + slot->process_count, processes);
            is_placed[slot->load] = true;
        }
        ck_assert_double_le(simulate(loads, slots, count, processes),
                            1.7 * total / (double)processes);
        free(slots);
    }
}
END_TEST

START_TEST(a_large_run_gets_all_processes_after_the_small_ones)
{
    rf_load loads[9] = {{1000, 1, 1000}};

    for (size_t i = 1; i < RF_COUNT_OF(loads); i++) {
        loads[i] = (rf_load){1, 1, 1000};
    }
    rf_slot *slots = rf_schedule(loads, RF_COUNT_OF(loads), 8);

    ck_assert_uint_eq(slots[8].load, 0);
    ck_assert_uint_eq(slots[8].process_count, 8);
    ck_assert_double_eq(simulate(loads, slots, RF_COUNT_OF(loads), 8), 126);
    free(slots);
}
END_TEST

START_TEST(limits_on_the_processes_of_a_run_hold)
{
    const rf_load loads[] = {{1, 4, 1000}, {1000, 1, 2}, {2, 100, 1000}};
    rf_slot *slots = rf_schedule(loads, RF_COUNT_OF(loads), 8);

    ck_assert_uint_eq(slots[0].process_count, 4);
    ck_assert_uint_eq(slots[1].process_count, 8);
    ck_assert_uint_eq(slots[2].process_count, 2);
    free(slots);
}
END_TEST

START_TEST(time_limits_mean_what_they_do_to_sbatch)
{
    static const struct {
        const char *text;
        size_t seconds; /* 0 if it is refused */
    } cases[] = {
        {"90", 5400},      {"90:30", 5430},       {"1:30:05", 5405}, {"2-12", 216000},
        {"1-0:30", 88200}, {"1-1:1:1", 90061},    {"2h", 7200},      {"45min", 2700},
        {"0", 0},          {"1:2:3:4", 0},        {"-5", 0},         {"1-", 0},
        {"", 0},           {"1:30 --qos=any", 0},
    };

    for (size_t i = 0; i < RF_COUNT_OF(cases); i++) {
        size_t seconds;

        ck_assert_uint_eq(rf_allocation_parse_time_limit(cases[i].text, &seconds) ? seconds : 0,
                          cases[i].seconds);
    }
}
END_TEST

Suite *schedule_suite(void)
{
    return suite_of("schedule",
                    (const TTest *[]){any_batch_is_covered_once_and_ends_near_the_ideal_time,
                                      a_large_run_gets_all_processes_after_the_small_ones,
                                      limits_on_the_processes_of_a_run_hold,
                                      time_limits_mean_what_they_do_to_sbatch, NULL});
}
