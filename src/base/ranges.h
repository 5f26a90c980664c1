/* Sets of ranks, written as 0-127,256. */
#ifndef RF_BASE_RANGES_H
#define RF_BASE_RANGES_H

#include "base/buffer.h"

typedef struct {
    int32_t first;
    int32_t last;
} rf_range;

/* Ascending and disjoint. All zeros is the empty set. */
typedef struct {
    rf_range *items;
    size_t count;
    size_t capacity;
} rf_ranges;

void rf_ranges_release(rf_ranges *ranges);

/* `first` must not be below the `first` of any range added before. */
void rf_ranges_add(rf_ranges *ranges, int32_t first, int32_t last);

/* Fills an empty set; the ranges may come in any order. */
bool rf_ranges_parse(rf_ranges *ranges, const char *text, rf_error *error);

bool rf_ranges_contain(const rf_ranges *ranges, int32_t number);
size_t rf_ranges_size(const rf_ranges *ranges);

/* Appends the set as text, which ends in ",..." if there are more than `most` ranges. */
void rf_ranges_print(const rf_ranges *ranges, size_t most, rf_buffer *out);

#endif
