/* What to do about files that were cut, empty or missing. */
#ifndef RF_INPUT_DAMAGE_H
#define RF_INPUT_DAMAGE_H

#include "comm/context.h"
#include "model/summary.h"

/*
 * Collective; `inputs` is gathered on the first process. Warns about each damaged file, or fails
 * if `strict` or if no process `has_data`. Sets `complete` to whether there was no damage.
 */
bool rf_damage_review(const rf_context *context, const rf_inputs *inputs, bool strict,
                      bool has_data, bool *complete, rf_error *error);

/* Collective. Notes a run's losses in its metadata, for a format that has no list of inputs. */
void rf_damage_mark(const rf_comm *comm, rf_summary *summary);

/*
 * Collective, for a unified profile. If its files are whole but were made from a damaged run, lists
 * the first as cut.
 */
void rf_damage_inherit(const rf_comm *comm, rf_profile *profile);

#endif
