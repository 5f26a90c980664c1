/* The call tree as a table. */
#ifndef RF_REPORT_TREE_VIEW_H
#define RF_REPORT_TREE_VIEW_H

#include "report/view.h"

extern const rf_view rf_view_tree;

#endif
