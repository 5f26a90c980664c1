/* Starting and ending MPI, only where a launcher started this process. */
#ifndef RF_COMM_LAUNCH_H
#define RF_COMM_LAUNCH_H

#include "comm/comm.h"

/*
 * Collective. Returns the group of all launched processes. It returns NULL if a launcher started
 * several that cannot connect. RANKFOLD_MPI=1 or 0 overrides the detection. Call rf_launch_finish()
 * in either case.
 */
rf_comm *rf_launch_start(rf_error *error);

/* Collective. Destroys `world`, which may be NULL. */
void rf_launch_finish(rf_comm *world);

/*
 * Returns whether the launcher gave this process rank 0, so that a failed start can be reported
 * once.
 */
bool rf_launch_is_root(void);

/* Ends all processes at once, for a fault that leaves no way to agree. */
_Noreturn void rf_launch_abort(void);

#endif
