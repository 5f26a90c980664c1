/* Decides what measuring cost, and corrects a whole profile for it. */
#ifndef RF_ANALYSIS_OVERHEAD_H
#define RF_ANALYSIS_OVERHEAD_H

#include "analysis/correction.h"
#include "model/summary.h"
#include "parallel/context.h"

typedef enum {
    RF_CORRECT_AUTO, /* by what the input records; a summary stays as it is */
    RF_CORRECT_NOTHING,
    RF_CORRECT_BY_COST,
    RF_CORRECT_BY_CALIBRATION, /* the same, but the cost was found by rf_read_calibration() */
    RF_CORRECT_TO_BASELINE,
} rf_correction_mode;

/* All zeros is the default. */
typedef struct {
    rf_correction_mode mode;
    rf_call_cost cost; /* `inside` may be NaN, for the split that needs the least clamping */
    double baseline;   /* the run's seconds without measurement */
} rf_correction_request;

/* From "auto", "none" or "FULL[,INSIDE]". */
bool rf_parse_correction(const char *text, rf_correction_request *request, rf_error *error);

/* Collective, on a unified profile. Fails alike on all processes if it has no time. */
bool rf_correct_overhead(const rf_context *context, rf_profile *profile,
                         rf_correction_request request, rf_error *error);

/* The cost that TAU measured at the start of a run with TAU_COMPENSATE=1. False if it did not. */
bool rf_read_calibration(const rf_summary *summary, rf_call_cost *cost);

/* What measuring a region's calls cost the run, in seconds; 0 if there was no correction. */
double rf_instrumentation_cost(const rf_summary *summary, uint32_t region);

/* Whether that cost exceeds both the region's true time and a hundredth of the run's. */
bool rf_is_better_unmeasured(const rf_summary *summary, uint32_t region, double total_time);

#endif
