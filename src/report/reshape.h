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
bool rf_parse_top(const char *text, const char *option, rf_top *top, rf_error *error);

static inline bool rf_top_keeps(rf_top top, size_t position, double percent)
{
    return top.count > 0 ? position < top.count : !(top.percent > 0) || percent > top.percent;
}

/* The position of that column, or the number of columns. */
size_t rf_table_find_column(const rf_table *table, const char *name);

/* Stable. Measurements fall; text, ranks and other numbers that name something rise. */
bool rf_table_sort(rf_table *table, const char *column, rf_error *error);

/*
 * Folds the rows that `keep` does not mark into one last row, which has the sums of the columns
 * named in `summed` (ending in NULL). A row whose column "additive" is 0 adds nothing.
 */
void rf_table_fold(rf_table *table, const bool *keep, const char *const *summed);

/* Keeps those of the named columns (ending in NULL) that it has, in that order. */
void rf_table_keep_columns(rf_table *table, const char *const *names);

#endif
