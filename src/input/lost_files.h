/* Notices lost files that leave no gap in the rank numbers. */
#ifndef RF_INPUT_LOST_FILES_H
#define RF_INPUT_LOST_FILES_H

#include "input/source_list.h"

/*
 * Collective. `profile` holds what was read from `sources` and `configurations`, and is not unified
 * yet. Lists the last ranks as missing if the run's recorded size or its messages show that it had
 * them, and adds an incomplete location for each first thread that has no file.
 */
void rf_lost_files_report(const rf_comm *comm, const rf_source_list *sources,
                          const rf_source_list *configurations, rf_profile *profile);

/*
 * Collective. Lists the last ranks as missing if they were sent messages but have no file among a
 * directory's `sources`. `addressed` is one more than the highest receiver that this process has
 * seen.
 */
void rf_lost_files_report_receivers(const rf_comm *comm, const rf_source_list *sources,
                                    int64_t addressed, rf_inputs *inputs);

#endif
