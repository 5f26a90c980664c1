/* Prints a table for people or for programs. */
#ifndef RF_REPORT_RENDER_H
#define RF_REPORT_RENDER_H

#include "io/json.h"
#include "model/table.h"

#include <stdio.h>

typedef enum {
    RF_STYLE_TEXT, /* aligned and rounded, with a column called "name" last */
    RF_STYLE_CSV,
    RF_STYLE_TSV,
    RF_STYLE_JSON, /* an array with an object for each row */
} rf_style;

bool rf_render_parse_style(const char *text, rf_style *style, rf_error *error);

/* Text lines longer than `width` have their last column shortened or wrapped, unless it is 0. */
void rf_render(const rf_table *table, rf_style style, size_t width, FILE *out);

/*
 * A long table in pieces. `next` returns at least one piece, and each lasts until the next call. It
 * then returns NULL, and starts again from the beginning.
 */
typedef struct {
    const rf_table *(*next)(void *state);
    void *state;
} rf_row_source;

/* Prints the pieces as rf_render() would print the whole table. */
void rf_render_stream(rf_row_source source, rf_style style, size_t width, FILE *out);

/* Appends a value as people read it, such as "1.25 ms". */
void rf_render_quantity(double value, const char *unit, rf_buffer *out);

/* Appends a name so that it is safe on a terminal, and no longer than `width` unless that is 0. */
void rf_render_name(const char *name, size_t width, rf_buffer *out);

/* Appends words from column `column` on, in lines of `width` that start with `indent` blanks. */
void rf_render_wrapped(rf_span text, size_t column, size_t indent, size_t width, rf_buffer *out);

#endif
