/* Decides whether a list of numbers falls into groups, or is one group with noise. */
#ifndef RF_ANALYSIS_SPLIT_H
#define RF_ANALYSIS_SPLIT_H

#include <stddef.h>

/* By rising strength of the evidence. */
typedef enum {
    RF_SPLIT_IMPOSSIBLE, /* all values are equal */
    RF_SPLIT_FORCED,     /* the best cut through what looks like one group */
    RF_SPLIT_AT_VALLEY,  /* between two crowds whose fringes may touch */
    RF_SPLIT_AT_GAP,     /* an empty stretch too wide for the noise */
} rf_split_kind;

typedef struct {
    rf_split_kind kind;
    double threshold; /* the least value of the upper group */
    double gain;      /* by how much the sum of squared deviations falls */
} rf_split;

/* Groups must differ by a twentieth of their level, and by `least_difference` or more. */
rf_split rf_find_split(const double *sorted, size_t count, double least_difference);

#endif
