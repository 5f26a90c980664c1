/* Starting and ending MPI, only where a launcher started this process. */
#ifndef RF_PARALLEL_LAUNCH_H
#define RF_PARALLEL_LAUNCH_H

#include "parallel/comm.h"

/*
 * Collective. All processes of the launch, or NULL if a launcher started several without joining
 * them. RANKFOLD_MPI=1 or 0 overrides the detection. Call rf_launch_finish() in either case.
 */
rf_comm *rf_launch_start(rf_error *error);

/* Collective. Destroys `world`, which may be NULL. */
void rf_launch_finish(rf_comm *world);

/* Whether the launcher numbered this process 0. For speaking once when the start failed. */
bool rf_launch_is_first_task(void);

/* Ends all processes at once, for a fault that leaves no way to agree. */
_Noreturn void rf_launch_abort(void);

#endif
