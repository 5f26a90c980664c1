/*
 * Refuses, before anything is written, a run that a format can only hold at a size far beyond the
 * run's own. The checks are collective, and `format` is the name that the error gives.
 */
#ifndef RF_FORMATS_COMMON_OUTPUT_LIMITS_H
#define RF_FORMATS_COMMON_OUTPUT_LIMITS_H

#include "formats/format.h"

/* For formats that repeat the whole stack for each call path that has a value. */
bool rf_output_limits_check_stacks(const rf_comm *comm, const rf_summary *summary,
                                   const char *format, rf_error *error);

/*
 * For formats that name every call path by all its frames, once or on each location. A run that was
 * read from such a format always passes.
 */
bool rf_output_limits_check_paths(const rf_comm *comm, const rf_summary *summary,
                                  const char *format, bool is_by_location, rf_error *error);

/* For formats that have a value for every call path on every location. */
bool rf_output_limits_check_matrix(const rf_comm *comm, const rf_summary *summary,
                                   const char *format, rf_error *error);

#endif
