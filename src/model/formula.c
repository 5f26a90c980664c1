#include "model/formula.h"

#include "model/values.h"

#include <math.h>

static double combine(rf_formula_operation operation, double left, double right)
{
    switch (operation) {
    case RF_FORMULA_ADD:
        return left + right;
    case RF_FORMULA_SUBTRACT:
        return left - right;
    case RF_FORMULA_MULTIPLY:
        return left * right;
    default:
        return right != 0 ? left / right : NAN;
    }
}

double rf_formula_value(const rf_formula *formula, const double *operands)
{
    double below[RF_FORMULA_MAX_STEPS];
    double top = NAN;
    size_t depth = 0;

    for (size_t i = 0; i < formula->step_count; i++) {
        const rf_formula_step *step = &formula->steps[i];

        if (step->operation <= RF_FORMULA_OPERAND) {
            below[depth++] = top;
            top = step->operation == RF_FORMULA_NUMBER ? step->number : operands[step->operand];
        } else if (step->operation == RF_FORMULA_NEGATE) {
            top = 0 - top;
        } else if (depth > 0) {
            top = combine(step->operation, below[--depth], top);
        }
    }
    return isfinite(top) ? top : NAN;
}

typedef enum { CONSTANT, LINEAR, OTHER } shape;

static shape combine_shapes(rf_formula_operation operation, shape left, shape right)
{
    switch (operation) {
    case RF_FORMULA_MULTIPLY:
        return left == CONSTANT || right == CONSTANT ? RF_MAX(left, right) : OTHER;
    case RF_FORMULA_DIVIDE:
        return right == CONSTANT ? left : OTHER;
    default:
        return left == right ? left : OTHER;
    }
}

bool rf_formula_is_linear(const rf_formula *formula)
{
    shape below[RF_FORMULA_MAX_STEPS];
    shape top = OTHER;
    size_t depth = 0;

    for (size_t i = 0; i < formula->step_count; i++) {
        const rf_formula_step *step = &formula->steps[i];

        if (step->operation == RF_FORMULA_NUMBER) {
            below[depth++] = top;
            top = CONSTANT;
        } else if (step->operation == RF_FORMULA_OPERAND) {
            below[depth++] = top;
            top = formula->operands[step->operand] == RF_FORMULA_CALLS ? OTHER : LINEAR;
        } else if (step->operation != RF_FORMULA_NEGATE && depth > 0) {
            top = combine_shapes(step->operation, below[--depth], top);
        }
    }
    return top == LINEAR;
}

const char *rf_formula_unit(const rf_formula *formula, const rf_metrics *metrics)
{
    const rf_formula_step *last = &formula->steps[formula->step_count - 1];
    bool is_per_call = last->operation == RF_FORMULA_DIVIDE &&
                       last[-1].operation == RF_FORMULA_OPERAND &&
                       formula->operands[last[-1].operand] == RF_FORMULA_CALLS;
    const char *unit = NULL;

    for (size_t i = 0; i < formula->step_count - (is_per_call ? 2 : 0); i++) {
        if (formula->steps[i].operation == RF_FORMULA_MULTIPLY ||
            formula->steps[i].operation == RF_FORMULA_DIVIDE) {
            return "";
        }
        if (formula->steps[i].operation == RF_FORMULA_OPERAND) {
            uint32_t operand = formula->operands[formula->steps[i].operand];
            const char *own = operand == RF_FORMULA_CALLS ? "" : metrics->items[operand].unit;

            unit = !unit || strcmp(unit, own) == 0 ? own : "";
        }
    }
    return unit ? unit : "";
}

size_t rf_formula_cell(uint32_t operand, bool is_inclusive)
{
    return operand == RF_FORMULA_CALLS ? RF_CALLS : RF_INCLUSIVE(operand) + !is_inclusive;
}
