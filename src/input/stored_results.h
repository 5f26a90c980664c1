/* Takes a summary's results as they are stored, in place of analysing its values again. */
#ifndef RF_INPUT_STORED_RESULTS_H
#define RF_INPUT_STORED_RESULTS_H

#include "input/discover.h"
#include "model/summary_parts.h"

/*
 * Collective. If the run is one summary whose results are up to date, this sets `is_loaded` and
 * fills the empty `summary` as rf_analyze() would, but for the parts that are not asked for.
 */
bool rf_stored_results_load(const rf_context *context, const rf_discovery *discovery,
                            rf_summary_parts parts, rf_summary *summary, bool *is_loaded,
                            rf_error *error);

#endif
