/*
 * The ledger's lines, in 32-bit words. There is up to one for every event, so their size
 * decides what the critical path costs. The low bits of a line's first word tell its form:
 *
 *   0   one word, with both the node and the ticks;
 *   01  the node, then the ticks;
 *   11  the node, then two words of ticks.
 */
#ifndef RF_ANALYSIS_WAITS_LEDGER_H
#define RF_ANALYSIS_WAITS_LEDGER_H

#include "base/map.h"
#include "base/paged.h"

enum { RF_SHORT_NODE_BITS = 13, RF_SHORT_TICK_BITS = 31 - RF_SHORT_NODE_BITS };

enum { RF_LONGEST_LINE = 3 };

/* Exclusive time. */
typedef struct {
    uint32_t node; /* below 2^30, or RF_NONE */
    uint64_t ticks;
} rf_ledger_line;

/* Needs room for the longest line. Returns the words used: none without a node or without time. */
static inline uint32_t rf_ledger_encode(uint32_t *out, rf_ledger_line line)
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

static inline uint64_t rf_ledger_take(rf_paged *ledger, uint64_t *at)
{
    return *at < ledger->count ? *(const uint32_t *)rf_paged_get(ledger, (*at)++) : 0;
}

/* Reads the line at `at`, and moves that past it. */
static inline rf_ledger_line rf_ledger_next(rf_paged *ledger, uint64_t *at)
{
    uint32_t head = (uint32_t)rf_ledger_take(ledger, at);

    if ((head & 1) == 0) {
        return (rf_ledger_line){(head >> 1) & ((1U << RF_SHORT_NODE_BITS) - 1),
                                head >> (1 + RF_SHORT_NODE_BITS)};
    }
    uint64_t low = rf_ledger_take(ledger, at);

    return (rf_ledger_line){head >> 2, (head & 2 ? rf_ledger_take(ledger, at) << 32 : 0) | low};
}

#endif
