/* Writes the groups of a summary file that say why a run was slow, and how it went. */
#ifndef RF_FORMATS_SUMMARY_TRACE_STATS_H
#define RF_FORMATS_SUMMARY_TRACE_STATS_H

#include "formats/summary/h5_writer.h"
#include "model/summary.h"

/* As in tables.h: this process's rows, which the caller releases. */
rf_table rf_message_sizes_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_efficiency_table(const rf_comm *comm, const rf_summary *summary);
rf_table rf_clocks_table(const rf_comm *comm, const rf_summary *summary);

/*
 * Collective. Writes the groups for the waits, the efficiencies, the findings and the timeline, as
 * far as the summary has them.
 */
void rf_write_trace_stats(const rf_comm *comm, rf_h5_writer *file, const rf_summary *summary);

#endif
