/* TAU's node, context and thread as a rank and a thread. */
#ifndef RF_FORMATS_COMMON_TAU_LOCATION_H
#define RF_FORMATS_COMMON_TAU_LOCATION_H

#include "formats/format.h"

/* Threads of TAU's later contexts are numbered from multiples of this. */
enum { RF_TAU_THREADS_PER_CONTEXT = 65536 };

/* Both set the rank and thread, or are false. The second parses NODE.CONTEXT.THREAD. */
bool rf_tau_location(int32_t node, int32_t context, int32_t thread, rf_claim *claim);
bool rf_parse_tau_location(rf_span text, rf_claim *claim);

#endif
