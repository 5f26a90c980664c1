#include "analysis/filter/filter.h"

#include "base/memory.h"

static bool read_location(rf_trace *trace, size_t location, rf_event_sink sink, rf_error *error)
{
    const size_t *origins = trace->reader;
    bool ok = rf_trace_read(trace->source, origins[location], sink, error);

    trace->locations[location] = trace->source->locations[origins[location]];
    return ok;
}

void rf_filter_locations(rf_trace *trace, const rf_ranges *ranks, const rf_selection *selection)
{
    size_t *origins = rf_allocate(trace->location_count, sizeof *origins);

    rf_trace_wrap(trace, origins, read_location, free);
    const rf_trace *source = trace->source;

    trace->locations = rf_allocate(source->location_count, sizeof *trace->locations);
    trace->location_count = 0;
    trace->own_first = 0;
    trace->own_end = 0;
    for (size_t i = 0; i < source->location_count; i++) {
        const rf_trace_location *location = &source->locations[i];

        if ((!ranks || rf_ranges_contain(ranks, location->rank)) &&
            rf_selection_keeps_thread(selection, location->kind, location->thread)) {
            origins[trace->location_count] = i;
            trace->locations[trace->location_count++] = *location;
            trace->own_first += i < source->own_first;
            trace->own_end += i < source->own_end;
        }
    }
}
