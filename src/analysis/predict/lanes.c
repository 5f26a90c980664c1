#include "analysis/predict/lanes.h"

#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"

enum { MPI_BIT = RF_MAX_CHANGED_REGIONS, OVERHEAD_BIT };

/* The time of an MPI call does not change with the region that makes it. */
static rf_region_effect effect_of(const rf_lanes *lanes, const rf_region *region)
{
    rf_call_role role = rf_mpi_calls_role_of(region);

    if (role == RF_CALL_INIT || role == RF_CALL_FINALIZE) {
        return (rf_region_effect){RF_CLASS_UNTIMED};
    }
    if (role != RF_CALL_NOT_MPI) {
        return (rf_region_effect){RF_CLASS_MPI, RF_CLASS_UNTIMED};
    }
    return (rf_region_effect){0, lanes->inclusive | RF_CLASS_MPI | RF_CLASS_UNTIMED,
                              region->role == RF_ROLE_PARALLEL ? lanes->serial : 0};
}

static bool changes_same_time(const rf_program_change *a, const rf_program_change *b)
{
    return a->region == b->region && a->is_exclusive == b->is_exclusive &&
           a->is_serial == b->is_serial && a->yields == b->yields;
}

/* The bit of the change's region among `known`, which may grow by it; RF_NONE if they are full. */
static uint32_t find_bit(const rf_program_change *change, rf_program_change *known, uint32_t *count)
{
    for (uint32_t bit = 0; bit < *count; bit++) {
        if (changes_same_time(change, &known[bit])) {
            return bit;
        }
    }
    if (*count == RF_MAX_CHANGED_REGIONS) {
        return RF_NONE;
    }
    known[*count] = *change;
    return (*count)++;
}

static void change_region(rf_lanes *lanes, const rf_program_change *change, uint32_t bit,
                          size_t lane)
{
    double *fixed = &lanes->fixed[bit][lane];
    double *evened = &lanes->evened[bit][lane];

    lanes->serial |= (uint16_t)(change->is_serial << bit);
    lanes->inclusive |= (uint16_t)(!change->is_exclusive << bit);
    if (change->kind == RF_CHANGE_BALANCE) {
        lanes->balanced |= (uint16_t)(1 << bit);
        *evened += *fixed;
        *fixed = 0;
    } else {
        *fixed *= change->factor;
        *evened *= change->factor;
    }
}

static void find_effects(rf_lanes *lanes, const rf_trace *trace, const rf_regions *regions,
                         const rf_program_change *changed, size_t count)
{
    uint16_t yielding = 0;
    uint16_t few = 0;

    for (size_t bit = 0; bit < count; bit++) {
        yielding |= (uint16_t)(changed[bit].yields << bit);
        few |= (uint16_t)(changed[bit].is_on_few << bit);
    }
    lanes->effects = rf_allocate(trace->regions.count, sizeof *lanes->effects);
    for (size_t i = 0; i < trace->regions.count; i++) {
        const rf_region *region = &trace->regions.items[i];

        lanes->effects[i] = effect_of(lanes, region);
        for (size_t bit = 0; bit < count; bit++) {
            const rf_region *wanted = &regions->items[changed[bit].region];

            if (strcmp(region->name, wanted->name) == 0 &&
                strcmp(region->module, wanted->module) == 0) {
                lanes->effects[i].sets |= (uint16_t)(1 << bit);
                if (changed[bit].is_on_few) {
                    lanes->effects[i].keeps &= (uint16_t)~few;
                } else if (changed[bit].yields) {
                    lanes->effects[i].keeps &= (uint16_t)~yielding;
                    lanes->effects[i].bars |= few;
                }
            }
        }
    }
}

bool rf_lanes_make(rf_lanes *lanes, const rf_trace *trace, const rf_regions *regions,
                   const rf_scenario *scenarios, size_t count, rf_error *error)
{
    rf_program_change changed[RF_MAX_CHANGED_REGIONS];
    uint32_t changed_count = 0;

    *lanes = (rf_lanes){count};
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t bit = 0; bit < OVERHEAD_BIT; bit++) {
            lanes->fixed[bit][lane] = 1;
        }
        for (size_t i = 0; i < scenarios[lane].count; i++) {
            const rf_program_change *change = &scenarios[lane].changes[i];

            if (change->kind == RF_CHANGE_IDEAL_NETWORK) {
                lanes->fixed[MPI_BIT][lane] = 0;
                continue;
            }
            if (change->kind == RF_CHANGE_NO_LOCKS) {
                lanes->ignores_locks[lane] = true;
                continue;
            }
            uint32_t bit = find_bit(change, changed, &changed_count);

            if (bit == RF_NONE) {
                return rf_fail(error, "a prediction can change at most %d regions; name fewer",
                               RF_MAX_CHANGED_REGIONS);
            }
            change_region(lanes, change, bit, lane);
        }
    }
    find_effects(lanes, trace, regions, changed, changed_count);
    return true;
}

void rf_lanes_release(rf_lanes *lanes)
{
    free(lanes->effects);
    lanes->effects = NULL;
}
