/* Predicts how long a traced run would take with changes, by replaying its dependencies. */
#ifndef RF_ANALYSIS_PREDICT_PREDICTOR_H
#define RF_ANALYSIS_PREDICT_PREDICTOR_H

#include "analysis/predict/scenario.h"
#include "analysis/waits/comm_log.h"

typedef struct rf_predictor rf_predictor;

/* Collective; NULL on failure. It needs the matched log only here, and then the log's trace. */
rf_predictor *rf_predictor_create(rf_comm_log *comm_log, rf_error *error);
void rf_predictor_destroy(rf_predictor *predictor);

/* Takes the trace over. What is left in `trace` is the list of its inputs. */
void rf_predictor_keep_trace(rf_predictor *predictor, rf_trace *trace);

/*
 * Collective. Reads the trace once more for all the scenarios, which name `regions`. If that
 * fails, there are no predictions, and rf_predictor_check() tells why.
 */
bool rf_predictor_run(rf_predictor *predictor, const rf_regions *regions,
                      const rf_scenario *scenarios, size_t count, rf_prediction *predictions);

/* Collective. The run on an ideal network, which any earlier call of the above has found too. */
bool rf_predictor_ideal(rf_predictor *predictor, rf_prediction *prediction);

bool rf_predictor_check(const rf_predictor *predictor, rf_error *error);

/*
 * Collective. Destroys the predictor and gives its trace back, with the times that the events would
 * have had under the scenario and without their cost. The caller releases it even on failure.
 */
bool rf_predictor_change_trace(rf_predictor *predictor, const rf_regions *regions,
                               const rf_scenario *scenario, rf_event_cost cost, rf_trace *trace,
                               rf_prediction *prediction, rf_error *error);

#endif
