/* From the text of an expression to its formula. */
#ifndef RF_MODEL_FORMULA_PARSE_H
#define RF_MODEL_FORMULA_PARSE_H

#include "model/formula.h"
#include "model/metadata.h"

/* What the names in an expression stand for. */
typedef struct {
    const rf_metrics *metrics;   /* NULL accepts any name, to check only the syntax */
    const rf_metadata *metadata; /* tells which of the metrics are derived */
} rf_formula_scope;

/* Parses an expression whose metrics are all measured sums. The error names only the cause. */
bool rf_formula_parse(const char *text, rf_formula_scope scope, rf_formula *formula,
                      rf_error *error);

/*
 * Appends the expression with each derived metric replaced by its own expression, and each name
 * written so that it cannot be misread when the run has more metrics.
 */
void rf_formula_parse_expand(const char *text, rf_formula_scope scope, rf_buffer *out);

#endif
