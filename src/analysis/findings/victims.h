/* Who waits for some slow ranks, and where. */
#ifndef RF_ANALYSIS_FINDINGS_VICTIMS_H
#define RF_ANALYSIS_FINDINGS_VICTIMS_H

#include "analysis/findings/finder.h"

/*
 * Collective. Adds to a draft the MPI call in which other ranks lose most to its culprits, if that
 * matters. `is_singular` is whether the sentence speaks of them as one.
 */
void rf_victims_describe(const rf_finder *finder, rf_draft *draft, bool is_singular);

/* Follows the name of a collective whose members the trace does not give. */
#define RF_GUESSED_MARK " (whose members are guessed)"

#endif
