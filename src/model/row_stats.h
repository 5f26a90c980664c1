/*
 * The numbers that views, the headline and the page show for one region or call path. They all take
 * them from here, so that they cannot disagree.
 */
#ifndef RF_MODEL_ROW_STATS_H
#define RF_MODEL_ROW_STATS_H

#include "model/summary.h"

typedef struct {
    bool is_present; /* whether any location of the device has the row */
    double calls;

    /* Sums over the device's locations; for other metrics the least, greatest or mean value. */
    double inclusive;
    double exclusive;

    /* These describe the exclusive values of a region, and the inclusive values of a call path. */
    double rank_mean;
    double rank_max;
    double imbalance;
    int64_t top_rank;
    double thread_imbalance;
} rf_row_stats;

/* The device whose locations a row's ranks are compared by: the GPU if no thread has the row. */
rf_device rf_row_stats_device(const rf_row_sums *sums);

/*
 * One device's part of a row. The ranks' numbers are unknown for the GPU's part of a row that
 * threads have too. A metric that is no sum has no parts, and gives the same for both devices.
 */
rf_row_stats rf_row_stats_of(const rf_summary *summary, bool is_node, size_t row, size_t metric,
                             rf_device device);

/* What follows a feature's region to say where it was measured, such as " [GPU]". It may be "". */
const char *rf_row_stats_feature_mark(const rf_summary *summary, const rf_feature *feature);

#endif
