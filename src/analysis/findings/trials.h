/* Has the trace replayed with the remedies that the findings propose. */
#ifndef RF_ANALYSIS_FINDINGS_TRIALS_H
#define RF_ANALYSIS_FINDINGS_TRIALS_H

#include "analysis/findings/finder.h"
#include "analysis/predict/predictor.h"

/* Collective. The result is empty if there was nothing to try, or the replay cannot be trusted. */
rf_gains rf_trials_run(const rf_finder *finder, rf_predictor *predictor);

/* Whether a draft's remedy is one of those that RF_REMEDY_BALANCE_ALL applies together. */
static inline bool rf_trials_is_combined(const rf_draft *draft)
{
    return draft->remedy.kind == RF_REMEDY_BALANCE && !draft->is_generic && !draft->repeats_time &&
           draft->region != RF_NONE;
}

#endif
