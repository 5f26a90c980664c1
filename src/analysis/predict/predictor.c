#include "analysis/predict/predictor.h"

#include "analysis/predict/changed_trace.h"
#include "analysis/predict/pass.h"
#include "base/memory.h"

#include <assert.h>

struct rf_predictor {
    rf_graph graph;
    rf_trace trace;
    bool knows_ideal;
    rf_prediction ideal;
    rf_error fault;
};

rf_predictor *rf_predictor_create(rf_comm_log *comm_log, rf_error *error)
{
    rf_predictor *predictor = rf_allocate_zeroed(1, sizeof *predictor);

    if (!rf_graph_build(&predictor->graph, comm_log, error)) {
        rf_predictor_destroy(predictor);
        return NULL;
    }
    return predictor;
}

void rf_predictor_destroy(rf_predictor *predictor)
{
    if (predictor) {
        rf_graph_release(&predictor->graph);
        rf_trace_release(&predictor->trace);
        free(predictor);
    }
}

void rf_predictor_keep_trace(rf_predictor *predictor, rf_trace *trace)
{
    predictor->trace = *trace;
    rf_inputs *inputs = &rf_trace_innermost(&predictor->trace)->inputs;

    *trace = (rf_trace){.inputs = *inputs};
    *inputs = (rf_inputs){0};
}

static bool is_only_ideal(const rf_scenario *scenario)
{
    return scenario->count == 1 && scenario->changes->kind == RF_CHANGE_IDEAL_NETWORK;
}

bool rf_predictor_run(rf_predictor *predictor, const rf_regions *regions,
                      const rf_scenario *scenarios, size_t count, rf_prediction *predictions)
{
    rf_scenario all[RF_MAX_LANES];
    size_t ideal = count;
    rf_pass pass = {0};

    assert(count <= RF_MAX_SCENARIOS);
    all[count] = (rf_scenario){{{RF_CHANGE_IDEAL_NETWORK}}, 1};
    for (size_t i = 0; i < count; i++) {
        all[i] = scenarios[i];
        ideal = is_only_ideal(&scenarios[i]) ? i : ideal;
    }
    bool ok = predictor->fault.status == RF_OK &&
              rf_lanes_make(&pass.lanes, &predictor->trace, regions, all, count + (ideal == count),
                            &predictor->fault) &&
              rf_pass_run(&pass, &predictor->graph, &predictor->trace, NULL, &predictor->fault);

    for (size_t i = 0; i < count; i++) {
        predictions[i] = pass.predictions[i];
    }
    predictor->knows_ideal = ok;
    predictor->ideal = pass.predictions[ideal];
    rf_pass_release(&pass);
    return ok;
}

bool rf_predictor_ideal(rf_predictor *predictor, rf_prediction *prediction)
{
    bool ok = predictor->knows_ideal || rf_predictor_run(predictor, NULL, NULL, 0, NULL);

    *prediction = predictor->ideal;
    return ok;
}

bool rf_predictor_check(const rf_predictor *predictor, rf_error *error)
{
    if (predictor->fault.status != RF_OK) {
        *error = predictor->fault;
    }
    return predictor->fault.status == RF_OK;
}

bool rf_predictor_change_trace(rf_predictor *predictor, const rf_regions *regions,
                               const rf_scenario *scenario, rf_event_cost cost, rf_trace *trace,
                               rf_prediction *prediction, rf_error *error)
{
    double ticks_per_second = (double)predictor->trace.ticks_per_second;
    rf_lanes lanes;

    *trace = predictor->trace;
    predictor->trace = (rf_trace){0};
    bool ok = rf_lanes_make(&lanes, trace, regions, scenario, 1, error);

    lanes.cost = (rf_event_cost){cost.enter * ticks_per_second, cost.leave * ticks_per_second};
    ok = ok && rf_changed_trace_wrap(trace, &predictor->graph, &lanes, prediction, error);
    rf_predictor_destroy(predictor);
    return ok;
}
