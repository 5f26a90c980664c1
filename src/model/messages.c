#include "model/messages.h"

#include "base/memory.h"
#include "base/sort.h"

void rf_messages_release(rf_messages *messages)
{
    free(messages->items);
    rf_map_release(&messages->by_pair);
    *messages = (rf_messages){0};
}

static uint64_t pair_of(const rf_traffic *traffic)
{
    return rf_map_pair((uint32_t)traffic->sender, (uint32_t)traffic->receiver);
}

void rf_messages_add(rf_messages *messages, rf_traffic traffic)
{
    uint32_t row = rf_map_get(&messages->by_pair, pair_of(&traffic));

    if (row != RF_NONE) {
        messages->items[row].count += traffic.count;
        messages->items[row].bytes += traffic.bytes;
        return;
    }
    rf_map_put(&messages->by_pair, pair_of(&traffic), (uint32_t)messages->count);
    RF_RESERVE(messages->items, messages->capacity, messages->count + 1);
    messages->items[messages->count++] = traffic;
}

static int compare_pairs(const void *a, const void *b)
{
    return RF_COMPARE(pair_of(a), pair_of(b));
}

void rf_messages_sort(rf_messages *messages)
{
    rf_sort(messages->items, messages->count, sizeof *messages->items, compare_pairs);
    for (uint32_t row = 0; row < messages->count; row++) {
        rf_map_put(&messages->by_pair, pair_of(&messages->items[row]), row);
    }
}
