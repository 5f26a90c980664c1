/* What the names in a trace say about the collectives of NCCL, its relatives and Gloo. */
#ifndef RF_MODEL_PROCESS_GROUPS_H
#define RF_MODEL_PROCESS_GROUPS_H

#include "base/text.h"

#include <stdint.h>

/* Whether a kernel of this name belongs to NCCL, RCCL or MSCCL. */
bool rf_process_groups_is_kernel(rf_span name);

/*
 * The operation, numbered as OTF2_CollectiveOp, in a name such as "gloo:all_reduce" or
 * "ncclKernel_AllGather_RING_LL". Sends, receives and all else give RF_UNKNOWN_OPERATION.
 */
uint8_t rf_process_groups_operation(rf_span name);

/* The size of a tensor's element by PyTorch's or C++'s name for its type, or 0 if unknown. */
uint64_t rf_process_groups_element_bytes(rf_span type);

#endif
