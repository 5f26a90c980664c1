/* The sparse values of all locations: /regions/values and /tree/values. */
#ifndef RF_FORMATS_SUMMARY_VALUES_WRITE_H
#define RF_FORMATS_SUMMARY_VALUES_WRITE_H

#include "formats/summary/h5_writer.h"
#include "model/profile.h"

/* Both functions are collective. */

/* Adds the axis of the metrics to the present group. */
rf_h5_axis rf_add_metric_axis(const rf_comm *comm, rf_h5_writer *file, const rf_metrics *metrics);

/*
 * Writes the flat values or the tree's values of each process's locations. `unit` is the unit that
 * all metrics share, or NULL.
 */
void rf_write_values(const rf_comm *comm, rf_h5_writer *file, const rf_profile *profile,
                     bool is_tree, const char *unit);

#endif
