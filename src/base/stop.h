/* A request to stop, set by a signal handler and polled between pieces of work. */
#ifndef RF_BASE_STOP_H
#define RF_BASE_STOP_H

#include "base/error.h"

/* Safe in a signal handler. */
void rf_request_stop(void);

/* False, with the status RF_STOPPED, once a stop was requested. */
bool rf_may_continue(rf_error *error);

#endif
