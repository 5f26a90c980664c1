/* Turns the events of a replay into the records of a GPU log. For gpu_log.c alone. */
#ifndef RF_ANALYSIS_GPU_GPU_RECORDING_H
#define RF_ANALYSIS_GPU_GPU_RECORDING_H

#include "analysis/gpu/gpu_log.h"

typedef struct rf_gpu_recording rf_gpu_recording;

/* NULL if the trace has no streams, collectives of process groups or steps. */
rf_gpu_recording *rf_gpu_recording_create(const rf_trace *trace, const rf_metadata *options);
void rf_gpu_recording_destroy(rf_gpu_recording *self);

void rf_gpu_recording_begin(rf_gpu_recording *self, uint32_t location, rf_location_kind kind);
void rf_gpu_recording_take(rf_gpu_recording *self, const rf_intervals *batch, rf_paged *lists);

#endif
