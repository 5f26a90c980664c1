/* Decides whether a list of numbers falls into groups, or is one group with noise. */
#ifndef RF_ANALYSIS_CLUSTER_SPLIT_H
#define RF_ANALYSIS_CLUSTER_SPLIT_H

#include <stddef.h>

/* The kinds are in ascending order of the strength of their evidence. */
typedef enum {
    RF_SPLIT_IMPOSSIBLE, /* all values are equal */
    RF_SPLIT_FORCED,     /* the best cut through what looks like one group */
    RF_SPLIT_AT_VALLEY,  /* between two crowds whose fringes may touch */
    RF_SPLIT_AT_GAP,     /* an empty range too wide for the noise */
} rf_split_kind;

typedef struct {
    rf_split_kind kind;
    double threshold; /* the least value of the upper group */
    double gain;      /* by how much the sum of squared deviations falls */
} rf_split;

/*
 * Finds the best split of sorted values. Two groups count as distinct only if they differ by a
 * twentieth of their level, by `min_difference`, and by more than the noise of samples that are
 * worth `sample_weight` each.
 */
rf_split rf_split_find(const double *sorted, size_t count, double min_difference,
                       double sample_weight);

#endif
