/*
 * Reads the tables of an export, as far as they are sound. This is the only user of SQLite. It
 * changes no file and creates none.
 */
#ifndef RF_FORMATS_NSYS_DATABASE_H
#define RF_FORMATS_NSYS_DATABASE_H

#include "base/span.h"

#include <stdint.h>

#define RF_NSYS_NO_EXPORT "lacks the table StringIds of Nsight Systems; export the report again"

/* The value of a column that is absent, or holds no integer. */
#define RF_NSYS_NULL INT64_MIN

typedef struct rf_nsys_database rf_nsys_database;

/* A file that cannot be opened gives a damaged database without tables. */
rf_nsys_database *rf_nsys_database_open(const char *path);
void rf_nsys_database_close(rf_nsys_database *database);

bool rf_nsys_database_is_export(const rf_nsys_database *database);

/* The first fault that was met, or NULL. */
const char *rf_nsys_database_damage(const rf_nsys_database *database);

/* Starts on a table's rows; an absent table has none. `columns` ends in NULL. */
void rf_nsys_database_select(rf_nsys_database *database, const char *table,
                             const char *const *columns);

/* Moves to the next row. It is false at the table's end, at damage, and once a signal has come. */
bool rf_nsys_database_next(rf_nsys_database *database);

/* `column` is a place among those selected. The text, which may be empty, lasts for this row. */
int64_t rf_nsys_database_integer(const rf_nsys_database *database, int column);
rf_span rf_nsys_database_text(const rf_nsys_database *database, int column);

#endif
