/* The groups that readers give the regions of a run on GPUs. They are named as PyTorch has them. */
#ifndef RF_MODEL_GPU_REGIONS_H
#define RF_MODEL_GPU_REGIONS_H

#include "model/regions.h"

#define RF_GROUP_KERNEL "kernel"
#define RF_GROUP_MEMORY_COPY "gpu_memcpy"
#define RF_GROUP_MEMORY_SET "gpu_memset"
#define RF_GROUP_GPU_RUNTIME "cuda_runtime" /* ROCm's too */
#define RF_GROUP_GPU_DRIVER "cuda_driver"

/* The name that all steps of PyTorch's profiler get. */
#define RF_PROFILER_STEP "ProfilerStep*"

/* Gloo's collectives have names that start so. */
#define RF_GLOO_PREFIX "gloo:"

/*
 * Whether the run drives GPUs or uses Gloo. A thread then waits for other ranks in calls of any
 * name, so a rank that spends longer in one may be the victim and not the cause.
 */
bool rf_gpu_regions_hide_waits(const rf_regions *regions);

/* Whether a region is known to wait for a GPU, or for the other members of a process group. */
bool rf_gpu_regions_is_waiting(const rf_region *region);

#endif
