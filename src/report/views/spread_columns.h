/* The columns that the flat view and the tree view share. */
#ifndef RF_REPORT_VIEWS_SPREAD_COLUMNS_H
#define RF_REPORT_VIEWS_SPREAD_COLUMNS_H

#include "report/views/view.h"

const char *rf_view_unit(const rf_view_request *request);

/* Calls, the sums, and how a value spreads over the locations. */
void rf_add_spread_columns(const rf_view_request *request, rf_table *table);

/* The share and the spread are of exclusive values for a region, and of inclusive ones for a node.
 */
void rf_put_spread(const rf_view_request *request, bool is_node, uint32_t row, double total,
                   rf_table *table);

/* A region's name; for people, with its module and a mark if it repeats other regions' time. */
void rf_print_region(const rf_view_request *request, uint32_t region, rf_buffer *out);

#endif
