/* Bins a list of amounts as Perun's clusterizer does, to the last bit. */
#ifndef RF_ANALYSIS_CLUSTER_BINNING_H
#define RF_ANALYSIS_CLUSTER_BINNING_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    RF_BIN_BY_SORT_ORDER,
    RF_BIN_BY_SLIDING_WINDOW,
} rf_binning_strategy;

typedef struct {
    double size;
    bool is_relative;
} rf_window_side;

typedef struct {
    rf_binning_strategy strategy;
    rf_window_side width;  /* the most members of a bin; relative to their total number */
    rf_window_side height; /* how far a member may lie above the first; relative to that one */
} rf_binning;

/*
 * Returns each amount's bin, counted from 1. Equal amounts fill the bins in the order given. The
 * caller frees the result.
 */
size_t *rf_binning_apply(rf_binning binning, const double *amounts, size_t count);

#endif
