/* Sorting a table, cutting it short, and choosing its columns. */
#ifndef RF_REPORT_RESHAPE_H
#define RF_REPORT_RESHAPE_H

#include "model/table.h"

/* How many rows to keep. All zeros keeps all. */
typedef struct {
    size_t count;
    double percent; /* keep each row that has more than this share */
} rf_top;

/* From "N" or "N%". */
bool rf_reshape_parse_top(const char *text, const char *option, rf_top *top, rf_error *error);

static inline bool rf_reshape_top_keeps(rf_top top, size_t position, double percent)
{
    return top.count > 0 ? position < top.count : !(top.percent > 0) || percent > top.percent;
}

/* The position of that column, or the number of columns. */
size_t rf_reshape_find_column(const rf_table *table, const char *name);

/* Measurements descend; texts, ranks and other numbers that name something ascend. */
typedef struct {
    const rf_table *table;
    size_t column;
    bool is_ascending;
} rf_row_order;

rf_row_order rf_reshape_order_by(const rf_table *table, const char *column);

/* Compares two rows that have the columns of the order's table, as strcmp() compares texts. */
int rf_reshape_compare(const rf_row_order *key, const rf_cell *first, const rf_cell *second);

/* Sorts the rows in that order, keeping ties as they are. An unknown column is a usage error. */
bool rf_reshape_sort(rf_table *table, const char *column, rf_error *error);

/* The sums of the rows that were cut from a table. It starts as all zeros; free `sums` at the end.
 */
typedef struct {
    size_t row_count;
    double *sums;    /* by column */
    size_t additive; /* the position of the column "additive" */
} rf_remainder;

/* These are the two steps of rf_reshape_fold(). An empty remainder adds no row to the table. */
void rf_reshape_add_to_remainder(rf_remainder *remainder, const rf_table *table,
                                 const rf_cell *row);
void rf_reshape_put_remainder(rf_table *table, const rf_remainder *remainder,
                              const char *const *summed);

/*
 * Folds the rows that `keep` does not mark into one last row, which has the sums of the columns
 * named in `summed` (ending in NULL). A row whose column "additive" is 0 adds nothing.
 */
void rf_reshape_fold(rf_table *table, const bool *keep, const char *const *summed);

/* Keeps those of the named columns (ending in NULL) that it has, in that order. */
void rf_reshape_keep_columns(rf_table *table, const char *const *names);

#endif
