/* The columns that the flat view and the tree view share. */
#ifndef RF_REPORT_VIEWS_DISTRIBUTION_COLUMNS_H
#define RF_REPORT_VIEWS_DISTRIBUTION_COLUMNS_H

#include "model/row_stats.h"
#include "report/views/view.h"

const char *rf_view_unit(const rf_view_request *request);

/* The totals of the chosen metric. */
typedef struct {
    double by_device[RF_DEVICE_COUNT];
} rf_view_totals;

rf_view_totals rf_view_totals_of(const rf_view_request *request);

/* The device whose part of a region or node the table shows. */
rf_device rf_view_device_of(const rf_view_request *request, bool is_node, uint32_t row);

/* Adds the columns for the calls, the sums, and the distribution over locations and ranks. */
void rf_distribution_columns_add(const rf_view_request *request, rf_table *table);

/*
 * Fills those columns for one row. The percentage and the distribution are of exclusive values for
 * a region, and of inclusive ones for a node.
 */
void rf_distribution_columns_put(const rf_view_request *request, bool is_node, uint32_t row,
                                 rf_view_totals totals, rf_table *table);

/* A region's name; for people, with its module and a mark if it repeats other regions' time. */
void rf_distribution_columns_print_region(const rf_view_request *request, uint32_t region,
                                          rf_buffer *out);

#endif
