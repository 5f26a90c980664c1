/* The statistics of a derived metric that come from the sums of its operands. */
#ifndef RF_ANALYSIS_STATS_FORMULA_STATS_H
#define RF_ANALYSIS_STATS_FORMULA_STATS_H

#include "analysis/stats/rank_stats.h"
#include "model/formula.h"

/* All cells of one row, in the order of the locations that have it. */
typedef struct {
    const double *cells; /* by cell, then location */
    size_t stride;       /* from one cell to the next */
    const uint32_t *locations;
    size_t count;
    rf_device device; /* whose locations count */
} rf_formula_row;

/* These are the formula's results for the sums of all locations, of the mean rank and of one. */
typedef struct {
    double of_all;
    double rank_mean;
    double rank_max;
    int64_t top_rank;
} rf_formula_stats;

rf_formula_stats rf_formula_stats_of(const rf_rank_stats *ranks, const rf_formula *formula,
                                     rf_formula_row row, bool is_inclusive);

/* Puts them in the place of what was combined from the locations' own results. */
void rf_formula_stats_apply(rf_formula_stats stats, rf_distribution *distribution);

#endif
