/* What to do about files that were cut, empty or missing. */
#ifndef RF_INPUT_DAMAGE_H
#define RF_INPUT_DAMAGE_H

#include "comm/context.h"
#include "model/inputs.h"

/*
 * Collective; `inputs` is gathered on the first process. Warns about each damaged file, or fails
 * if `strict` or if no process `has_data`. Sets `complete` to whether there was no damage.
 */
bool rf_damage_review(const rf_context *context, const rf_inputs *inputs, bool strict,
                      bool has_data, bool *complete, rf_error *error);

#endif
