/* Tells the user what a conversion lost or changed, and whether a viewer will open the result. */
#ifndef RF_PIPELINE_CONVERT_LOSSES_H
#define RF_PIPELINE_CONVERT_LOSSES_H

#include "formats/format.h"
#include "model/table.h"

/* Collective. Makes each process's account that of the whole trace. */
void rf_sum_account(const rf_comm *comm, const rf_trace *trace, rf_account *account);

void rf_report_losses(rf_log *log, const rf_format *format, const rf_account *account);

/* Warns, and suggests cuts, if the format's viewers cannot hold that many events. True if so. */
bool rf_warn_if_too_large(rf_log *log, const rf_format *format, uint64_t events);

/* A row for each kind of event that occurs, then the total. The caller releases it. */
rf_table rf_account_table(const rf_account *account);

#endif
