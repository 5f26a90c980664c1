/* Where the boxes of a flame graph lie. */
#ifndef RF_REPORT_SVG_LAYOUT_H
#define RF_REPORT_SVG_LAYOUT_H

#include "report/svg/flame.h"

/* `start` and `width` are in the unit of the values. */
typedef struct {
    double start;
    double width;
    double value; /* of the node and all below it */
    double before;
    uint32_t depth;
} rf_flame_box;

/*
 * A box for each node, the widest sibling first, and last one for the whole, at depth 0. In a
 * comparison, each node's own width is the larger of its two values, so that both new and vanished
 * paths show. The caller frees them.
 */
rf_flame_box *rf_flame_layout(const rf_flame *flame);

/* 0 for NaN, or where there are no such values. */
double rf_flame_value(const double *values, size_t node);

#endif
