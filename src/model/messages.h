/* How much each rank sent to each other one. */
#ifndef RF_MODEL_MESSAGES_H
#define RF_MODEL_MESSAGES_H

#include "base/map.h"

typedef struct {
    int32_t sender;
    int32_t receiver;
    uint64_t count;
    uint64_t bytes;
} rf_traffic;

/* All zeros is an empty table. */
typedef struct {
    rf_traffic *items;
    size_t count;
    size_t capacity;
    rf_map by_pair;
} rf_messages;

void rf_messages_release(rf_messages *messages);

/* Adds to the row of that sender and receiver. */
void rf_messages_add(rf_messages *messages, rf_traffic traffic);

/* Sorts by sender and then by receiver. */
void rf_messages_sort(rf_messages *messages);

#endif
