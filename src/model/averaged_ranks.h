/* Some inputs keep no rank's values, but only their mean. The profile's one location holds that. */
#ifndef RF_MODEL_AVERAGED_RANKS_H
#define RF_MODEL_AVERAGED_RANKS_H

#include "model/summary.h"

/* The key of the run's metadata that says how many ranks the mean is of. */
#define RF_AVERAGED_RANKS_KEY "averaged ranks"

/* How many ranks were averaged, or 0 if each location has its own values. */
size_t rf_averaged_ranks_of(const rf_profile *profile);

/* How many ranks the run had, whether they were averaged or not. */
size_t rf_averaged_ranks_run_size(const rf_summary *summary);

#endif
