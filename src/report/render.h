/* Prints a table for people or for programs. */
#ifndef RF_REPORT_RENDER_H
#define RF_REPORT_RENDER_H

#include "base/json.h"
#include "model/table.h"

#include <stdio.h>

typedef enum {
    RF_STYLE_TEXT, /* aligned and rounded, with a column called "name" last */
    RF_STYLE_CSV,
    RF_STYLE_TSV,
    RF_STYLE_JSON, /* an array with an object for each row */
} rf_style;

bool rf_parse_style(const char *text, rf_style *style, rf_error *error);

/* Text lines longer than `width` have their last column shortened, unless `width` is 0. */
void rf_render(const rf_table *table, rf_style style, size_t width, FILE *out);

/* Appends a value as people read it, such as "1.25 ms". */
void rf_print_quantity(double value, const char *unit, rf_buffer *out);

/* Appends a name so that it is safe on a terminal, and no longer than `width` unless that is 0. */
void rf_print_name(const char *name, size_t width, rf_buffer *out);

#endif
