/* Decides what measuring cost, and corrects a whole profile for it. */
#ifndef RF_ANALYSIS_OVERHEAD_OVERHEAD_H
#define RF_ANALYSIS_OVERHEAD_OVERHEAD_H

#include "analysis/overhead/correction.h"
#include "comm/context.h"
#include "model/summary.h"

typedef enum {
    RF_CORRECT_AUTO, /* by what the input records; a summary stays as it is */
    RF_CORRECT_NOTHING,
    RF_CORRECT_BY_COST,
    RF_CORRECT_BY_CALIBRATION, /* the same, but the cost was found by rf_overhead_read_calibration()
                                */
    RF_CORRECT_TO_BASELINE,
} rf_correction_mode;

/* All zeros is the default. */
typedef struct {
    rf_correction_mode mode;
    rf_call_cost cost; /* `inside` may be NaN, for the split that needs the least clamping */
    double baseline;   /* the run's seconds without measurement */
} rf_correction_request;

/* Parses "auto", "none" or "FULL[,INSIDE]". */
bool rf_overhead_parse(const char *text, rf_correction_request *request, rf_error *error);

/*
 * Collective. Corrects the times of a unified profile as the request says. It fails on all
 * processes alike if the profile has no time.
 */
bool rf_overhead_correct(const rf_context *context, rf_profile *profile,
                         rf_correction_request request, rf_error *error);

/* The cost that TAU measured at the start of a run with TAU_COMPENSATE=1. False if it did not. */
bool rf_overhead_read_calibration(const rf_summary *summary, rf_call_cost *cost);

/* What measuring a region's calls cost the run, in seconds; 0 if there was no correction. */
double rf_overhead_instrumentation_cost(const rf_summary *summary, uint32_t region);

/*
 * Returns whether measuring the region cost more than both its true time and a hundredth of the
 * run's time.
 */
bool rf_overhead_is_better_unmeasured(const rf_summary *summary, uint32_t region,
                                      double total_time);

#endif
