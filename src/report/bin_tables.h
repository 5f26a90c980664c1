/* The tables of `cluster --strategy`: amounts, each with its bin. */
#ifndef RF_REPORT_BIN_TABLES_H
#define RF_REPORT_BIN_TABLES_H

#include "analysis/cluster/binning.h"
#include "comm/comm.h"
#include "formats/counters/perun/resources.h"
#include "model/summary.h"
#include "model/table.h"

/* Collective. Bins one cell of each region across the locations. The first process gets the rows.
 */
rf_table rf_bin_tables_of_regions(const rf_comm *comm, const rf_profile *profile, size_t metric,
                                  bool is_inclusive, rf_binning binning);

/* Bins the resources of each uid, type and subtype. */
rf_table rf_bin_tables_of_resources(const rf_perun_resources *resources, rf_binning binning);

#endif
