#include "analysis/predict/ideal_network.h"

#include <math.h>

/* Beyond this share, calls whose partners are unknown would pass their waiting off as transfer. */
#define MAX_UNMODELLED 0.05

/* Collective. NaN if the replay cannot tell it. */
static double predict_runtime(rf_predictor *predictor, double runtime, double busiest)
{
    rf_prediction ideal;

    if (!rf_predictor_ideal(predictor, &ideal) || ideal.unmodelled > MAX_UNMODELLED) {
        return NAN;
    }
    return fmax(runtime - fmax(ideal.runtime - ideal.predicted, 0), busiest);
}

void rf_ideal_network_rate(rf_predictor *predictor, const rf_trace_stats *trace_stats,
                           rf_efficiency *efficiency)
{
    double busiest = efficiency->mpi_communication * efficiency->runtime;

    if (!efficiency->is_known || !(busiest > 0)) {
        return;
    }
    if (predictor) {
        efficiency->ideal_runtime = predict_runtime(predictor, efficiency->runtime, busiest);
    } else if (trace_stats->stored_runtime == efficiency->runtime) {
        efficiency->ideal_runtime = trace_stats->stored_ideal_runtime;
    }
    efficiency->mpi_serialisation = busiest / efficiency->ideal_runtime;
    efficiency->mpi_transfer = efficiency->ideal_runtime / efficiency->runtime;
}
