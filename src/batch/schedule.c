#include "batch/schedule.h"

#include "base/memory.h"
#include "base/sort.h"
#include "comm/partition.h"

#include <math.h>

/* Below this, a better balance gains less than working together costs. */
#define SHORTEST_HALF_SHARE 0.25

/* The most that one process should spend on one run: half of its share, so that gaps can fill. */
static double longest_piece(const rf_load *loads, size_t count, size_t processes)
{
    double share = 0;

    for (size_t i = 0; i < count; i++) {
        share += loads[i].seconds / (double)processes;
    }
    return RF_MIN(share, RF_MAX(share / 2, SHORTEST_HALF_SHARE));
}

/* Divides the processes into equal lanes that are wide enough, and takes the first to be free. */
static rf_slot place(const rf_load *load, double piece, double *busy_until, size_t processes)
{
    size_t wanted = RF_MIN((size_t)round(load->seconds / piece), load->max_processes);
    size_t width = RF_MIN(RF_MAX(wanted, RF_MAX(load->min_processes, 1)), processes);
    size_t lanes = processes / width;
    double earliest = INFINITY;
    rf_partition best = {0, processes};

    for (size_t lane = 0; lane < lanes; lane++) {
        rf_partition members = rf_partition_of_part(processes, lane, lanes);
        double start = 0;

        for (size_t process = members.first; process < members.end; process++) {
            start = RF_MAX(start, busy_until[process]);
        }
        if (start < earliest) {
            earliest = start;
            best = members;
        }
    }
    size_t count = RF_MIN(best.end - best.first, RF_MAX(load->max_processes, width));

    for (size_t process = best.first; process < best.first + count; process++) {
        busy_until[process] = earliest + load->seconds / (double)count;
    }
    return (rf_slot){0, best.first, count};
}

static int compare_loads(const void *context, uint32_t a, uint32_t b)
{
    const rf_load *loads = context;

    if (loads[a].goes_last != loads[b].goes_last) {
        return RF_COMPARE(loads[a].goes_last, loads[b].goes_last);
    }
    return RF_COMPARE(loads[a].seconds, loads[b].seconds);
}

/*
 * Packing is best from the heaviest down. It is then run backwards, which takes as long, so that a
 * run too large for the time limit holds up no other.
 */
rf_slot *rf_schedule(const rf_load *loads, size_t count, size_t processes)
{
    rf_slot *slots = rf_allocate(count, sizeof *slots);
    uint32_t *order = rf_sort_order(count, compare_loads, loads);
    double *busy_until = rf_allocate_zeroed(processes, sizeof *busy_until);
    double piece = longest_piece(loads, count, processes);

    for (size_t i = count; i-- > 0;) {
        slots[i] = place(&loads[order[i]], piece, busy_until, processes);
        slots[i].load = order[i];
    }
    free(busy_until);
    free(order);
    return slots;
}
