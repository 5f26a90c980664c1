/*
 * A probe waits for a message that a later receive takes, so it gets the partner of that receive.
 * Nothing here communicates.
 */
#ifndef RF_ANALYSIS_WAITS_PROBES_H
#define RF_ANALYSIS_WAITS_PROBES_H

#include "analysis/waits/comm_log.h"

/* Links each recorded probe to its receive. Call it before matching overwrites the envelopes. */
void rf_probes_link(rf_comm_log *comm_log, size_t location);

/* After matching, gives each probe its partner, or marks it as not examined. */
void rf_probes_resolve(rf_comm_log *comm_log, size_t location);

#endif
