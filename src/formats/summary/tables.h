/*
 * The plain tables of a summary file. Each function gives this process's rows, which the caller
 * releases; a short table that all processes know is given by the first.
 */
#ifndef RF_FORMATS_SUMMARY_TABLES_H
#define RF_FORMATS_SUMMARY_TABLES_H

#include "comm/comm.h"
#include "model/summary.h"
#include "model/table.h"

rf_table rf_metrics_table(const rf_comm *comm, const rf_metrics *metrics);
rf_table rf_locations_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_regions_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_tree_table(const rf_summary *summary);
rf_table rf_clusters_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_features_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_messages_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_counters_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_samples_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_inputs_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_metadata_table(const rf_comm *comm, const rf_summary *summary);

#endif
