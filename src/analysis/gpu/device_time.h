/* Divides the time of a rank's GPUs, and relates it to the calls of their host. */
#ifndef RF_ANALYSIS_GPU_DEVICE_TIME_H
#define RF_ANALYSIS_GPU_DEVICE_TIME_H

#include "analysis/gpu/gpu_log.h"

/*
 * Adds the breakdown, the launches and the starvation of the rank that has these locations, unless
 * its streams have no work. False if a scratch file has failed.
 */
bool rf_device_time_add(rf_gpu_log *log, rf_partition rank, rf_rank_tables *tables,
                        rf_error *error);

#endif
