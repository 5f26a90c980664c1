/*
 * Scenarios in the form in which they are replayed. Time has a class: a bit for each changed region
 * that it lies in, and the bits below. Nothing here communicates.
 */
#ifndef RF_ANALYSIS_PREDICT_LANES_H
#define RF_ANALYSIS_PREDICT_LANES_H

#include "analysis/predict/scenario.h"
#include "model/trace.h"

enum {
    RF_CLASS_REGIONS = (1 << RF_MAX_CHANGED_REGIONS) - 1,
    RF_CLASS_MPI = 1 << RF_MAX_CHANGED_REGIONS,
    RF_CLASS_OVERHEAD = RF_CLASS_MPI << 1,
    RF_CLASS_UNTIMED = RF_CLASS_MPI << 2, /* MPI_Init and MPI_Finalize, which nothing changes */
    RF_CLASS_COUNT = RF_CLASS_MPI << 3,
};

/* A pass has a lane for each scenario, and one for the ideal network. */
enum { RF_MAX_LANES = RF_MAX_SCENARIOS + 1 };

/* What entering a region does to the class. */
typedef struct {
    uint16_t sets;
    uint16_t keeps;
    uint16_t bars; /* from all its callees too */
} rf_region_effect;

typedef struct {
    size_t count;
    rf_region_effect *effects; /* by the trace's region */
    uint16_t balanced;         /* these three are sets of changed regions */
    uint16_t serial;
    uint16_t inclusive;
    rf_event_cost cost; /* in ticks, removed in all lanes */

    /* By bit of the class and lane: time is multiplied by `fixed` + `evened` * mean / own. */
    double fixed[RF_MAX_CHANGED_REGIONS + 2][RF_MAX_LANES];
    double evened[RF_MAX_CHANGED_REGIONS][RF_MAX_LANES];
    bool ignores_locks[RF_MAX_LANES];
} rf_lanes;

/*
 * The scenarios name `regions`, which are found in the trace by name and module. The caller
 * releases the lanes even on failure.
 */
bool rf_lanes_make(rf_lanes *lanes, const rf_trace *trace, const rf_regions *regions,
                   const rf_scenario *scenarios, size_t count, rf_error *error);
void rf_lanes_release(rf_lanes *lanes);

/* By lane: what time of a class is multiplied by. `ratios` has mean / own by changed region. */
static inline void rf_lanes_factors(const rf_lanes *lanes, unsigned time_class,
                                    const double *ratios, double *restrict factors)
{
    for (size_t lane = 0; lane < lanes->count; lane++) {
        factors[lane] = 1;
    }
    for (time_class &= ~(unsigned)RF_CLASS_UNTIMED; time_class != 0; time_class &= time_class - 1) {
        int bit = __builtin_ctz(time_class);

        if (lanes->balanced >> bit & 1) {
            for (size_t lane = 0; lane < lanes->count; lane++) {
                factors[lane] *= lanes->fixed[bit][lane] + lanes->evened[bit][lane] * ratios[bit];
            }
        } else {
            for (size_t lane = 0; lane < lanes->count; lane++) {
                factors[lane] *= lanes->fixed[bit][lane];
            }
        }
    }
}

#endif
