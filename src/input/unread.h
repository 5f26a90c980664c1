/*
 * Checks whether inputs hold anything that rankfold does not read. Such inputs must never be
 * deleted.
 */
#ifndef RF_INPUT_UNREAD_H
#define RF_INPUT_UNREAD_H

#include "input/remove.h"

/* Collective. Forbids the removal of a trace that holds more than the event model. */
void rf_unread_check_trace(const rf_comm *comm, rf_removal *removal);

/*
 * Collective. Forbids the removal of files that hold more than `profile`, which was read from them
 * and written to `written` in `format`.
 */
void rf_unread_check_profile(const rf_comm *comm, rf_removal *removal, const rf_profile *profile,
                             const rf_format *format, const char *written);

#endif
