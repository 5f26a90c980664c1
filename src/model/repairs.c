#include "model/repairs.h"

#include "base/memory.h"

/* TAU may start this timer before it starts the trace, and then writes only its leave. */
#define TAU_ROOT ".TAU application"

enum { NEGLIGIBLE_PARTS = 100 };

typedef struct rf_region_repairs {
    uint32_t region;
    uint64_t ticks[RF_REPAIR_COUNT];

    /* Its last call that an outer leave closed, whose own leave may still come. */
    bool awaits_leave;
    uint64_t closed_at;
    uint64_t closed_ticks;
} region_repairs;

const char *rf_repair_name(rf_repair repair)
{
    static const char *const names[] = {
        [RF_IGNORED_LEAVES] = "leaves ignored, as their region was not open",
        [RF_CLOSED_BY_OUTER] = "calls closed by the leave of an outer region",
        [RF_CLOSED_AT_END] = "calls closed at the last event",
        [RF_NEGATIVE_CALLS] = "calls that ended before they began",
        [RF_OVERLAPPED] = "calls started later, as they overlapped on a GPU stream",
    };

    return names[repair];
}

void rf_repair_tally_add(rf_repair_tally *total, rf_repair_tally other)
{
    uint64_t count = total->count + other.count;

    if (other.ticks > total->ticks) {
        *total = other;
    }
    total->count = count;
}

void rf_repair_log_release(rf_repair_log *log)
{
    rf_map_release(&log->by_region);
    free(log->regions);
    *log = (rf_repair_log){0};
}

static region_repairs *entry_of(rf_repair_log *log, uint32_t region)
{
    size_t known = log->by_region.count;
    uint32_t entry = rf_map_number(&log->by_region, region);

    if (entry == known) {
        RF_RESERVE(log->regions, log->capacity, known + 1);
        log->regions[entry] = (region_repairs){.region = region};
    }
    return &log->regions[entry];
}

static uint64_t ticks_between(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

void rf_repair_log_add(rf_repair_log *log, rf_repair repair, uint32_t region, uint64_t start,
                       uint64_t end)
{
    region_repairs *entry = entry_of(log, region);

    log->counts[repair]++;
    if (repair == RF_IGNORED_LEAVES && entry->awaits_leave) {
        /* The closed call's end is known after all, so only what was cut off is at stake. */
        entry->ticks[RF_CLOSED_BY_OUTER] +=
            ticks_between(entry->closed_at, end) - entry->closed_ticks;
        entry->awaits_leave = false;
        return;
    }
    entry->ticks[repair] += ticks_between(start, end);
    if (repair == RF_CLOSED_BY_OUTER) {
        entry->awaits_leave = true;
        entry->closed_at = end;
        entry->closed_ticks = ticks_between(start, end);
    }
}

void rf_repair_log_finish(rf_repair_log *log, const rf_regions *regions, int32_t rank,
                          uint64_t elapsed, rf_repair_tally totals[RF_REPAIR_COUNT])
{
    for (size_t repair = 0; repair < RF_REPAIR_COUNT; repair++) {
        totals[repair].count += log->counts[repair];
        for (size_t i = 0; i < log->by_region.count; i++) {
            uint32_t region = log->regions[i].region;
            uint64_t ticks = log->regions[i].ticks[repair];
            bool is_habit =
                repair == RF_IGNORED_LEAVES && strcmp(regions->items[region].name, TAU_ROOT) == 0;

            /* Calls of a recursion hold the same time more than once. */
            ticks = elapsed > 0 ? RF_MIN(ticks, elapsed) : ticks;
            if (!is_habit && ticks >= elapsed / NEGLIGIBLE_PARTS) {
                rf_repair_tally_add(&totals[repair], (rf_repair_tally){0, ticks, region, rank});
            }
        }
    }
    rf_repair_log_release(log);
}
