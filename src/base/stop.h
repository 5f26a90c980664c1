/* A request to stop, from a signal or from another process, polled between pieces of work. */
#ifndef RF_BASE_STOP_H
#define RF_BASE_STOP_H

#include "base/error.h"

#include <signal.h>

#define RF_STOP_MESSAGE "stopped by a signal; run the command again"

/* Safe in a signal handler. */
void rf_stop_request(void);

/*
 * Returns whether rf_stop_may_continue() has seen the request, so that the work is ending. It is
 * safe in a signal handler.
 */
bool rf_stop_was_noticed(void);

/*
 * Sets a function, or NULL, that tells whether another process has failed and is waiting for this
 * one.
 */
void rf_stop_watch_peers(bool (*has_peer_failed)(void));

/* Fails with the status RF_STOPPED once a stop was requested. */
bool rf_stop_may_continue(rf_error *error);

/* No signal handler runs on this thread between these two. The second takes the first's result. */
sigset_t rf_stop_hold_signals(void);
void rf_stop_allow_signals(const sigset_t *held);

#endif
