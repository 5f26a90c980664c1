/* TAU's node, context and thread as a rank and a thread. */
#ifndef RF_FORMATS_TAU_COMMON_TAU_LOCATION_H
#define RF_FORMATS_TAU_COMMON_TAU_LOCATION_H

#include "formats/format.h"

/* Threads of TAU's later contexts are numbered from multiples of this. */
enum { RF_TAU_THREADS_PER_CONTEXT = 65536 };

/*
 * Both set the claim's rank and thread, and return false if the numbers are invalid. The second
 * parses NODE.CONTEXT.THREAD.
 */
bool rf_tau_location(int32_t node, int32_t context, int32_t thread, rf_claim *claim);
bool rf_tau_location_parse(rf_span text, rf_claim *claim);

/*
 * TAU measures a GPU stream as one more thread, and says so only in that thread's metadata. Returns
 * the stream's name, which the caller frees, or NULL if this is no stream.
 */
char *rf_tau_location_gpu_name(int32_t thread, const rf_metadata *metadata);

#endif
