/* Refuses reports that give one metric in different units, whose values must not be added. */
#ifndef RF_FORMATS_COUNTERS_COMMON_UNIT_CHECK_H
#define RF_FORMATS_COUNTERS_COMMON_UNIT_CHECK_H

#include "comm/comm.h"
#include "model/location.h"
#include "model/metrics.h"

/*
 * Adds the name and unit of each metric that the location has a value of. `names` are the
 * profile's metrics, and `stated` those of the location's own file, in the order of its cells.
 */
void rf_unit_check_note(rf_strings *pairs, const rf_location *location, const rf_metrics *names,
                        const rf_metrics *stated);

/* Collective. `path` is one of the run's files, for the error. */
bool rf_unit_check_run(const rf_comm *comm, const rf_strings *pairs, const char *path,
                       rf_error *error);

#endif
