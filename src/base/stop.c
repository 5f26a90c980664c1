#include "base/stop.h"

#include <signal.h>

static volatile sig_atomic_t stop_requested;

void rf_request_stop(void)
{
    stop_requested = 1;
}

bool rf_may_continue(rf_error *error)
{
    if (stop_requested) {
        rf_error_set(error, RF_STOPPED, "stopped by a signal; run the command again");
        return false;
    }
    return true;
}
