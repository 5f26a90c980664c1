#include "base/stop.h"

#include <stddef.h>

static volatile sig_atomic_t stop_requested;
static volatile sig_atomic_t stop_noticed;
static bool (*poll_peers)(void);

void rf_stop_request(void)
{
    stop_requested = 1;
}

bool rf_stop_was_noticed(void)
{
    return stop_noticed;
}

void rf_stop_watch_peers(bool (*has_peer_failed)(void))
{
    poll_peers = has_peer_failed;
}

bool rf_stop_may_continue(rf_error *error)
{
    if (stop_requested) {
        stop_noticed = 1;
        rf_error_set(error, RF_STOPPED, RF_STOP_MESSAGE);
        return false;
    }
    if (poll_peers && poll_peers()) {
        rf_error_set(error, RF_STOPPED, "stopped, as another process has failed");
        return false;
    }
    return true;
}

sigset_t rf_stop_hold_signals(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

void rf_stop_allow_signals(const sigset_t *held)
{
    sigprocmask(SIG_SETMASK, held, NULL);
}
