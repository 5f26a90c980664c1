/* The arithmetic of a derived metric. docs/metrics.md gives the syntax. */
#ifndef RF_MODEL_FORMULA_H
#define RF_MODEL_FORMULA_H

#include "model/metrics.h"

enum { RF_FORMULA_MAX_STEPS = 200, RF_FORMULA_MAX_OPERANDS = 32 };

/* The operand that is the number of calls. Any other is the id of a metric. */
#define RF_FORMULA_CALLS (RF_NONE - 1)

typedef enum {
    RF_FORMULA_NUMBER,
    RF_FORMULA_OPERAND,
    RF_FORMULA_ADD,
    RF_FORMULA_SUBTRACT,
    RF_FORMULA_MULTIPLY,
    RF_FORMULA_DIVIDE,
    RF_FORMULA_NEGATE,
} rf_formula_operation;

typedef struct {
    rf_formula_operation operation;
    uint32_t operand; /* a position in the formula's `operands` */
    double number;
} rf_formula_step;

/* The steps are in postfix order. A formula owns no memory. */
typedef struct {
    rf_formula_step steps[RF_FORMULA_MAX_STEPS];
    size_t step_count;
    uint32_t operands[RF_FORMULA_MAX_OPERANDS];
    size_t operand_count;
} rf_formula;

/* Returns the result for one value of each operand. It is NaN where it is not a finite number. */
double rf_formula_value(const rf_formula *formula, const double *operands);

/*
 * Whether the formula only adds multiples of metrics, so that its result for sums is the sum of its
 * results. Calls do not add up along a path as an inclusive value does.
 */
bool rf_formula_is_linear(const rf_formula *formula);

/* The unit that all operands share, if they are only added, subtracted or taken per call. */
const char *rf_formula_unit(const rf_formula *formula, const rf_metrics *metrics);

/* The cell of an entry (model/values.h) that holds an operand. */
size_t rf_formula_cell(uint32_t operand, bool is_inclusive);

#endif
