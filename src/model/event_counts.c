#include "model/event_counts.h"

#include <assert.h>

void rf_event_counts_note_change(rf_event_counts *event_counts, const char *what, uint64_t count)
{
    assert(event_counts->change_count < RF_MAX_CHANGES);
    event_counts->changes[event_counts->change_count++] = (rf_change){what, count};
}

uint64_t rf_event_counts_lost(rf_event_tally tally)
{
    return tally.read + tally.added - tally.removed - tally.written;
}

rf_event_tally rf_event_counts_total(const rf_event_counts *event_counts)
{
    rf_event_tally total = {0};

    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        total.read += event_counts->kinds[kind].read;
        total.removed += event_counts->kinds[kind].removed;
        total.added += event_counts->kinds[kind].added;
        total.written += event_counts->kinds[kind].written;
    }
    return total;
}
