/* Tells the user what a conversion lost or changed, and whether a viewer will open the result. */
#ifndef RF_OUTPUT_LOSSES_H
#define RF_OUTPUT_LOSSES_H

#include "formats/format.h"
#include "model/table.h"

/*
 * Collective. Adds up the event counts of all processes, so that each has those of the whole trace.
 */
void rf_losses_sum(const rf_comm *comm, const rf_trace *trace, rf_event_counts *event_counts);

void rf_losses_report(rf_log *log, const rf_format *format, const rf_event_counts *event_counts);

/* Warns, and suggests cuts, if the format's viewers cannot hold that many events. True if so. */
bool rf_losses_warn_if_too_large(rf_log *log, const rf_format *format, uint64_t events);

/* A row for each kind of event that occurs, then the total. The caller releases it. */
rf_table rf_losses_table(const rf_event_counts *event_counts);

#endif
