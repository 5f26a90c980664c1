/*
 * The time log's lines, in 32-bit words. There is up to one for every event, so their size
 * decides what the critical path costs. The low bits of a line's first word tell its form:
 *
 *   0   one word, with both the node and the ticks;
 *   01  the node, then the ticks;
 *   11  the node, then two words of ticks.
 */
#ifndef RF_ANALYSIS_WAITS_TIME_LOG_H
#define RF_ANALYSIS_WAITS_TIME_LOG_H

#include "base/map.h"
#include "base/memory.h"
#include "io/paged.h"

enum { RF_SHORT_NODE_BITS = 13, RF_SHORT_TICK_BITS = 31 - RF_SHORT_NODE_BITS };

enum { RF_LONGEST_LINE = 3 };

/* One line of the log: exclusive time that was spent in a node. */
typedef struct {
    uint32_t node; /* below 2^30, or RF_NONE */
    uint64_t ticks;
} rf_time_log_line;

/*
 * Encodes a line into `out`, which needs room for RF_LONGEST_LINE words. It returns the number of
 * words used, which is 0 for a line without a node or without time.
 */
static inline uint32_t rf_time_log_encode(uint32_t *out, rf_time_log_line line)
{
    bool is_short = line.node < 1 << RF_SHORT_NODE_BITS && line.ticks < 1 << RF_SHORT_TICK_BITS;

    if (__builtin_expect(is_short, true)) {
        *out = (uint32_t)(line.ticks << RF_SHORT_NODE_BITS | line.node) << 1;
        return line.ticks > 0;
    }
    if (line.node == RF_NONE || line.ticks == 0) {
        return 0;
    }
    bool is_huge = line.ticks > UINT32_MAX;

    out[0] = line.node << 2 | (is_huge ? 3 : 1);
    out[1] = (uint32_t)line.ticks;
    out[2] = (uint32_t)(line.ticks >> 32);
    return is_huge ? 3 : 2;
}

static inline uint64_t rf_time_log_take(rf_paged *time_log, uint64_t *at)
{
    return *at < time_log->count ? *(const uint32_t *)rf_paged_get(time_log, (*at)++) : 0;
}

static inline rf_time_log_line rf_time_log_decode_short(uint32_t word)
{
    return (rf_time_log_line){(word >> 1) & ((1U << RF_SHORT_NODE_BITS) - 1),
                              word >> (1 + RF_SHORT_NODE_BITS)};
}

/* Reads the line at `at`, and moves that past it. */
static inline rf_time_log_line rf_time_log_next(rf_paged *time_log, uint64_t *at)
{
    uint32_t head = (uint32_t)rf_time_log_take(time_log, at);

    if ((head & 1) == 0) {
        return rf_time_log_decode_short(head);
    }
    uint64_t low = rf_time_log_take(time_log, at);

    return (rf_time_log_line){head >> 2,
                              (head & 2 ? rf_time_log_take(time_log, at) << 32 : 0) | low};
}

/* Reads up to `room` lines that start before `end`, and returns their number. */
static inline size_t rf_time_log_read(rf_paged *time_log, uint64_t *at, uint64_t end,
                                      rf_time_log_line *lines, size_t room)
{
    uint64_t place = *at;
    size_t count = 0;

    end = RF_MIN(end, time_log->count);
    while (place < end && count < room) {
        uint64_t page_end = ((place >> time_log->page_bits) + 1) << time_log->page_bits;
        uint64_t stop = RF_MIN(RF_MIN(end, page_end), place + room - count);
        const uint32_t *word = rf_paged_get(time_log, place);

        for (; place < stop && (*word & 1) == 0; place++) {
            lines[count++] = rf_time_log_decode_short(*word++);
        }
        if (place < stop) {
            lines[count++] = rf_time_log_next(time_log, &place);
        }
    }
    *at = place;
    return count;
}

#endif
