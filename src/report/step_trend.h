/* A run's steps over all ranks: how long they usually take, which are slow, and whether they drift.
 */
#ifndef RF_REPORT_STEP_TREND_H
#define RF_REPORT_STEP_TREND_H

#include "model/rank_tables.h"
#include "model/table.h"

/* The steps of one number. */
typedef struct {
    int64_t step;
    double start;   /* the earliest */
    double seconds; /* on the slowest rank */
    double mean;
    int32_t top_rank;
    bool is_slow;
} rf_run_step;

typedef struct {
    rf_run_step *steps; /* by ascending number */
    size_t count;
    double median;
    size_t slow_count;

    /* The medians of the first and the last third. Both are 0 unless the steps drift. */
    double early;
    double late;
} rf_step_trend;

/* The caller frees `steps`. */
rf_step_trend rf_step_trend_of(const rf_rank_tables *tables);

/* A row for each step, with a remark on the slow ones and on any drift. The caller releases it. */
rf_table rf_step_trend_table(const rf_step_trend *trend);

#endif
