#include "formats/common/perf_event.h"

#include "base/memory.h"

static bool is_sampling_term(rf_span term)
{
    static const char *const keys[] = {
        "period=", "freq=", "call-graph=", "stack-size=", "max-stack="};

    for (size_t i = 0; i < RF_COUNT_OF(keys); i++) {
        if (rf_span_starts_with(term, keys[i])) {
            return true;
        }
    }
    return false;
}

rf_span rf_perf_event_name(rf_span event)
{
    const char *slash = rf_span_find(event, "/");

    if (!slash || slash + 1 == rf_span_end(event) || !rf_span_ends_with(event, "/")) {
        return event;
    }
    rf_span terms = rf_span_between(slash + 1, rf_span_end(event) - 1);

    for (rf_span term; rf_span_next_field(&terms, ",", &term);) {
        if (!is_sampling_term(term)) {
            return event;
        }
    }
    return rf_span_between(event.start, slash);
}

/* One code, such as r01c2 or event=0xc2, means different things on different cores. */
static bool is_raw_code(rf_span name)
{
    size_t end = 1;

    while (end < name.length && strchr("0123456789abcdefABCDEFx", name.start[end])) {
        end++;
    }
    return rf_span_find(name, "=") || (rf_span_starts_with(name, "r") && end == name.length);
}

rf_span rf_perf_event_on_any_core(rf_span event, rf_buffer *storage)
{
    rf_span rest = event;
    rf_span terms;
    rf_span name;

    if (!(rf_span_skip(&rest, "cpu_core/") || rf_span_skip(&rest, "cpu_atom/") ||
          rf_span_skip(&rest, "cpu_lowpower/")) ||
        !rf_span_next_field(&rest, "/", &terms) || !rest.start ||
        !rf_span_next_field(&terms, ",", &name) || name.length == 0 || is_raw_code(name)) {
        return event;
    }
    storage->length = 0;
    rf_buffer_append(storage, name.start, name.length);
    if (terms.start) {
        rf_buffer_print(storage, "/%.*s/", (int)terms.length, terms.start);
    } else if (rest.length > 0 && rest.start[0] != ':') {
        rf_buffer_append_text(storage, ":");
    }
    rf_buffer_append(storage, rest.start, rest.length);
    return rf_perf_event_name(rf_buffer_span(storage));
}

bool rf_perf_event_is_clock(rf_span event)
{
    return rf_span_starts_with(event, "cpu-clock") || rf_span_starts_with(event, "task-clock");
}
