/* Makes communicators of the process groups that PyTorch's files list or their kernels name. */
#ifndef RF_FORMATS_CHROME_GROUPS_H
#define RF_FORMATS_CHROME_GROUPS_H

#include "comm/comm.h"
#include "formats/chrome/parse.h"
#include "model/trace.h"

typedef struct rf_chrome_groups rf_chrome_groups;

rf_chrome_groups *rf_chrome_groups_create(void);
void rf_chrome_groups_destroy(rf_chrome_groups *groups);

/*
 * A number for the group that an event of the present file names. `ranks` is a list such as
 * "[0, 1]". Either text may be empty.
 */
uint32_t rf_chrome_groups_mention(rf_chrome_groups *groups, rf_span name, rf_span ranks);

/* Ends the present file. Only then are its groups known, as the header may follow the events. */
void rf_chrome_groups_end_file(rf_chrome_groups *groups, const rf_chrome_header *header);

/*
 * Collective. Adds the groups of all files after the trace's world. Returns the communicator,
 * or RF_NONE, for each number that a mention got. The caller frees them.
 */
uint32_t *rf_chrome_groups_define(const rf_comm *comm, rf_chrome_groups *groups, rf_trace *trace);

#endif
