/* Prepares a comparison's call tree for its pictures. */
#ifndef RF_REPORT_CHANGED_TREE_H
#define RF_REPORT_CHANGED_TREE_H

#include "model/comparison.h"

/* The nodes refer to the comparison's regions. If a run is flat, each region is a root. */
typedef struct {
    rf_tree tree;
    double *before; /* exclusive, by node; 0 where a side lacks it, or it is not additive */
    double *after;
} rf_changed_tree;

rf_changed_tree rf_changed_tree_create(const rf_comparison *comparison);
void rf_changed_tree_release(rf_changed_tree *changed);

/* Names the first run of each side. The caller frees it. */
char *rf_changed_tree_title(const rf_comparison *comparison);

#endif
