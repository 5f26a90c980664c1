/* Writes the events of threads and of one-sided access, whose ids need no translation. */
#ifndef RF_FORMATS_OTF2_WRITE_SYNC_H
#define RF_FORMATS_OTF2_WRITE_SYNC_H

#include "model/event.h"

#include <otf2/otf2.h>

/* The trace's groups are defined right after the list of MPI's locations. */
enum { RF_OTF2_FIRST_RANK_GROUP = 1 };

OTF2_ErrorCode rf_otf2_write_thread_event(OTF2_EvtWriter *out, const rf_event *event);
OTF2_ErrorCode rf_otf2_write_one_sided(OTF2_EvtWriter *out, const rf_event *event);

#endif
