#include "analysis/timeline/timeline_rows.h"

#include "base/memory.h"

enum { MAX_ROWS = RF_RANK_TIMELINE_MAX_ROWS };

typedef struct {
    size_t location;
    size_t rank_position; /* among the ranks that have candidates */
    size_t position;      /* among its rank's candidates on the same device */
} candidate;

static candidate *list_candidates(const rf_trace *trace, const rf_ranges *ranks, size_t *count)
{
    candidate *candidates = rf_allocate(trace->location_count, sizeof *candidates);
    size_t on_device[RF_DEVICE_COUNT] = {0};
    size_t rank_position = 0;

    *count = 0;
    for (size_t i = 0; i < trace->location_count; i++) {
        const rf_trace_location *location = &trace->locations[i];

        if (location->kind == RF_LOCATION_METRICS ||
            (ranks && !rf_ranges_contain(ranks, location->rank))) {
            continue;
        }
        if (*count > 0 &&
            trace->locations[candidates[*count - 1].location].rank != location->rank) {
            memset(on_device, 0, sizeof on_device);
            rank_position++;
        }
        candidates[(*count)++] =
            (candidate){i, rank_position, on_device[rf_location_kind_device(location->kind)]++};
    }
    return candidates;
}

/* How many threads, and how many streams, each rank can keep. It is 0 if not even one fits. */
static size_t count_kept_per_device(const candidate *candidates, size_t count)
{
    size_t by_position[MAX_ROWS] = {0};
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (candidates[i].position < MAX_ROWS) {
            by_position[candidates[i].position]++;
        }
    }
    for (size_t rows = 0; kept < MAX_ROWS && rows + by_position[kept] <= MAX_ROWS; kept++) {
        rows += by_position[kept];
    }
    return kept;
}

/* The most devices that any rank has. */
static size_t count_devices(const candidate *candidates, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (candidates[i].position == 0 &&
            candidates[i].rank_position == candidates[i - 1].rank_position) {
            return RF_DEVICE_COUNT;
        }
    }
    return 1;
}

/* The place in the block varies, since a fixed stride might meet only each host's first rank. */
static bool represents_block(size_t rank_position, size_t rank_count, size_t block_count)
{
    size_t block = ((rank_position + 1) * block_count - 1) / rank_count;
    size_t first = block * rank_count / block_count;
    size_t end = (block + 1) * rank_count / block_count;

    return rank_position == first + block % (end - first);
}

rf_timeline_rows rf_timeline_rows_choose(const rf_trace *trace, const rf_ranges *ranks)
{
    rf_timeline_rows rows = {0};
    size_t count = 0;
    candidate *candidates = list_candidates(trace, ranks, &count);
    size_t per_device = count_kept_per_device(candidates, count);
    size_t block_count = MAX_ROWS / count_devices(candidates, count);

    for (const candidate *next = candidates; next < candidates + count; next++) {
        size_t rank_count = candidates[count - 1].rank_position + 1;

        if (next->position < RF_MAX(per_device, 1) &&
            (per_device > 0 || represents_block(next->rank_position, rank_count, block_count))) {
            rows.locations[rows.count++] = next->location;
        }
    }
    free(candidates);
    return rows;
}
