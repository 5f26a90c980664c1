/* Findings on threads that take longer than the others of their rank. */
#ifndef RF_ANALYSIS_FINDINGS_SLOW_THREADS_H
#define RF_ANALYSIS_FINDINGS_SLOW_THREADS_H

#include "analysis/findings/finder.h"

typedef struct {
    uint32_t region;       /* RF_NONE for all the computing that threads share */
    const double *seconds; /* borrowed; by thread */
    double *savings;       /* what each rank would save if its threads were even */
    size_t worst;          /* the rank that would save most */
    double bound;          /* 0 if no threads stand out, or the run does not wait for them */
} rf_slow_threads;

/* The caller frees the result's `savings`. */
rf_slow_threads rf_slow_threads_find(const rf_finder *finder, uint32_t region,
                                     const double *seconds);

void rf_slow_threads_report(rf_finder *finder, const rf_slow_threads *threads);

#endif
