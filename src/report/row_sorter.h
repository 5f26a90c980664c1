/*
 * Sorts and cuts a table that may be too long for memory, by an external merge sort. What does not
 * fit goes to a scratch file in $TMPDIR.
 */
#ifndef RF_REPORT_ROW_SORTER_H
#define RF_REPORT_ROW_SORTER_H

#include "report/reshape.h"

typedef struct rf_row_sorter rf_row_sorter;

/*
 * Takes rows with the columns of `model`. `sort` is one of those, or NULL to keep the order. The
 * rows that `top` does not keep become one last row, as in rf_reshape_fold().
 */
rf_row_sorter *rf_row_sorter_create(const rf_table *model, const char *sort, rf_top top,
                                    const char *const *summed);
void rf_row_sorter_destroy(rf_row_sorter *self);

/* Copies the rows. The result does not depend on how the rows are divided among the calls. */
void rf_row_sorter_add(rf_row_sorter *self, const rf_table *rows);

/* Call this once, after the last row was added. */
void rf_row_sorter_finish(rf_row_sorter *self);

/*
 * Returns the next rows of the result, in a table that the caller may change and that lasts until
 * the next call. There is at least one table. NULL is the end, after which it starts again.
 */
rf_table *rf_row_sorter_next(rf_row_sorter *self);

/* Fails if the scratch file could not be written or read, so that rows are missing. */
bool rf_row_sorter_check(const rf_row_sorter *self, rf_error *error);

#endif
