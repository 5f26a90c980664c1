/*
 * Further metrics in a view's table, as the columns inclusive:NAME and exclusive:NAME. They are
 * those that the user listed, and the operands of formulas. A view only adds up measured values;
 * the formulas are applied to its finished rows.
 */
#ifndef RF_REPORT_VIEWS_METRIC_COLUMNS_H
#define RF_REPORT_VIEWS_METRIC_COLUMNS_H

#include "base/words.h"
#include "report/views/view.h"

/*
 * Sets the request's `metric` and `listed` from names between commas, or from NULL. A name that has
 * commas itself is taken whole. The caller frees `listed.items` in any case.
 */
bool rf_metric_columns_parse(const char *names, rf_view_request *request, rf_error *error);

/* Returns the request's `columns`, whose items the caller frees. */
rf_metric_list rf_metric_columns_plan(const rf_view_request *request);

void rf_metric_columns_add(const rf_view_request *request, rf_table *table);

/* One metric's values in a row that is being added up. All zeros holds none. */
typedef struct {
    rf_aggregate inclusive;
    rf_aggregate exclusive;
} rf_metric_sums;

/* A row has this many sums: those of the request's metric, and then those of its columns. */
static inline size_t rf_metric_columns_width(const rf_view_request *request)
{
    return 1 + request->columns.count;
}

/* One device's part of a region or node, and which of its values count. */
typedef struct {
    bool is_node;
    size_t row;
    rf_device device;
    bool has_inclusive;
    bool has_exclusive;
} rf_metric_source;

void rf_metric_columns_sum_row(const rf_view_request *request, rf_metric_source source,
                               rf_metric_sums *sums);

/* Sets a row's sums to the exclusive values of a location that has its flat values. */
void rf_metric_columns_sum_location(const rf_view_request *request, const rf_location *location,
                                    rf_metric_sums *sums);

/* Adds the exclusive values of one row's sums to another's. */
void rf_metric_columns_merge(const rf_view_request *request, const rf_metric_sums *from,
                             rf_metric_sums *into);

/* The value of one of the two sums of the request's own metric. */
double rf_metric_columns_value(const rf_view_request *request, rf_aggregate sum);

/* These fill the columns from a row's sums, or from one region or node. */
void rf_metric_columns_put(const rf_view_request *request, const rf_metric_sums *sums,
                           rf_table *table);
void rf_metric_columns_put_row(const rf_view_request *request, rf_metric_source source,
                               rf_table *table);

/* Applies the formulas to the rows from `first_row` on. */
void rf_metric_columns_evaluate(const rf_view_request *request, rf_table *table, size_t first_row);

/* Lists the columns whose values add up over rows. */
void rf_metric_columns_list_summed(const rf_view_request *request, rf_words *names);

/* Lists the inclusive or the exclusive columns of the metrics that the user listed. */
void rf_metric_columns_list_shown(const rf_view_request *request, bool is_inclusive,
                                  rf_words *names);

#endif
