/* Rows under named, typed columns: what the summary file stores and what commands print. */
#ifndef RF_MODEL_TABLE_H
#define RF_MODEL_TABLE_H

#include "base/buffer.h"
#include "base/strings.h"

typedef enum {
    RF_COLUMN_INTEGER, /* -1 is unknown */
    RF_COLUMN_HASH,    /* an integer whose bits are unsigned */
    RF_COLUMN_REAL,    /* NaN is unknown */
    RF_COLUMN_TEXT,
} rf_column_type;

typedef struct {
    const char *name;
    rf_column_type type;
    const char *unit; /* may be NULL; "s", "B" and "%" are shown as people read them */
} rf_column;

typedef union {
    int64_t integer;
    double real;
    const char *text;
} rf_cell;

/* A table owns all its strings, except those given to rf_table_lend_text(). */
typedef struct {
    const char *name;
    rf_column *columns;
    size_t column_count;
    rf_cell *cells; /* row after row */
    size_t cell_count;
    size_t cell_capacity;
    rf_strings strings;
} rf_table;

rf_table rf_table_create(const char *name, const rf_column *columns, size_t column_count);
void rf_table_release(rf_table *table);

/* Adds a column. The table must not have rows yet. */
void rf_table_add_column(rf_table *table, rf_column column);

/* Makes room for that many more rows. This is optional, and only saves moving the cells. */
void rf_table_reserve(rf_table *table, size_t row_count);

/* Each of these fills the next cell, which must be of the matching type. */
void rf_table_put_integer(rf_table *table, int64_t value);
void rf_table_put_size(rf_table *table, size_t value);
void rf_table_put_id(rf_table *table, uint32_t id); /* RF_NONE becomes -1 */
void rf_table_put_real(rf_table *table, double value);
void rf_table_put_text(rf_table *table, const char *text);

/*
 * Like rf_table_put_text(), but faster since it does not copy. The text must not change while the
 * table is used.
 */
void rf_table_lend_text(rf_table *table, const char *text);

size_t rf_table_row_count(const rf_table *table);

static inline rf_cell *rf_table_row(const rf_table *table, size_t row)
{
    return table->cells + row * table->column_count;
}

/* These move rows between tables that have the same columns, also across processes. */
void rf_table_pack_rows(const rf_table *table, rf_buffer *out);
void rf_table_append_rows(rf_table *table, rf_span packed);

#endif
