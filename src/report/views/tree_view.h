/* The call tree as a table. */
#ifndef RF_REPORT_VIEWS_TREE_VIEW_H
#define RF_REPORT_VIEWS_TREE_VIEW_H

#include "report/views/view.h"

extern const rf_view rf_view_tree;

#endif
