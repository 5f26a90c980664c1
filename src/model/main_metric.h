/* The metric that a run is shown, clustered and compared by, unless the user names another. */
#ifndef RF_MODEL_MAIN_METRIC_H
#define RF_MODEL_MAIN_METRIC_H

#include "model/metadata.h"
#include "model/metrics.h"

/* The key of the metadata that names the main event of a sampled run. */
#define RF_SAMPLED_EVENT "sampled event"

/*
 * Returns the main metric: time, or else the periods or samples of the main event, or else
 * cycles, or else the first metric. It is never a derived one.
 */
uint32_t rf_main_metric(const rf_metrics *metrics, const rf_metadata *metadata);

#endif
