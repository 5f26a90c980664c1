#include "formats/tau/common/tau_events.h"

#include "base/number.h"

rf_tau_size_event rf_tau_size_event_of(const char *name)
{
    rf_span rest = rf_span_trim(rf_span_of(name));
    rf_tau_size_event event = {.peer = -1};

    event.is_send = rf_span_skip(&rest, "Message size sent to ");
    if (event.is_send || rf_span_skip(&rest, "Message size received from ")) {
        event.is_about_messages =
            rf_span_is(rest, "all nodes") ||
            (rf_span_skip(&rest, "node ") && rf_number_parse_index(rest, &event.peer));
    }
    return event;
}
