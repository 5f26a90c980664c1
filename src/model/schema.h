/*
 * Ties the columns of a stored table to the members of a struct, its record. Writers, readers and
 * views convert between records and rows through it, so that each column is declared once.
 */
#ifndef RF_MODEL_SCHEMA_H
#define RF_MODEL_SCHEMA_H

#include "model/table.h"

#include <stddef.h>

typedef enum {
    RF_MEMBER_BOOL,
    RF_MEMBER_INT32,
    RF_MEMBER_ID, /* a uint32_t, whose RF_NONE is stored as -1 */
    RF_MEMBER_INT64,
    RF_MEMBER_COUNT, /* a uint64_t */
    RF_MEMBER_REAL,
    RF_MEMBER_TEXT,
} rf_member_type;

typedef struct {
    const char *name;
    size_t offset;
    rf_member_type type;
    const char *unit;     /* may be NULL */
    bool has_metric_unit; /* its unit is that of the metric that it describes */
    bool is_hash;         /* a uint64_t that is stored without a sign */
    bool is_derived;      /* it is there for other programs, and is not read back */
    bool is_optional;     /* files from before it was added lack it */
    rf_cell fallback; /* what it reads as when it is derived or absent; for a text, NULL is "" */
} rf_field;

/* Starts the initialiser of a field. An enum is stored by name, so its record holds that text. */
/* clang-format off */
#define RF_FIELD(column, record, member)           \
    .name = (column),                              \
    .offset = offsetof(record, member),            \
    .type = _Generic(((record *)NULL)->member,     \
                     bool: RF_MEMBER_BOOL,         \
                     int32_t: RF_MEMBER_INT32,     \
                     uint32_t: RF_MEMBER_ID,       \
                     int64_t: RF_MEMBER_INT64,     \
                     uint64_t: RF_MEMBER_COUNT,    \
                     double: RF_MEMBER_REAL,       \
                     char *: RF_MEMBER_TEXT,       \
                     const char *: RF_MEMBER_TEXT)
/* clang-format on */

typedef struct {
    const char *name; /* of the table, which is the path of its group */
    const rf_field *fields;
    size_t field_count;
    size_t record_bytes;
} rf_schema;

/* The initialiser of a schema, from its fields in the order of the columns. */
#define RF_SCHEMA(table, record, ...)                                                  \
    {                                                                                  \
        (table), (const rf_field[]){__VA_ARGS__},                                      \
            sizeof((const rf_field[]){__VA_ARGS__}) / sizeof(rf_field), sizeof(record) \
    }

rf_column rf_field_column(const rf_field *field);

/* Sets the field's member of `record`. False if the cell's value does not fit into it. */
bool rf_field_set(const rf_field *field, rf_cell cell, void *record);

/* An empty table of the schema's name and columns. The caller releases it. */
rf_table rf_schema_create_table(const rf_schema *schema);

/* Adds the schema's columns to a table that has no rows. */
void rf_schema_add_columns(const rf_schema *schema, rf_table *table);

/* Fills the table's next cells from a record, whose texts must last as long as the table. */
void rf_schema_put(const rf_schema *schema, const void *record, rf_table *table);

/* The same, but the table copies the texts. */
void rf_schema_put_copy(const rf_schema *schema, const void *record, rf_table *table);

/* Fills a record from a row, and zeroes its other members. False if a value does not fit. */
bool rf_schema_get(const rf_schema *schema, const rf_cell *row, void *record);

#endif
