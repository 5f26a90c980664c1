/* Several lists that grow side by side in one paged array. Each page belongs to one list. */
#ifndef RF_ANALYSIS_DELAYS_PAGED_LISTS_H
#define RF_ANALYSIS_DELAYS_PAGED_LISTS_H

#include "io/paged.h"

typedef struct {
    uint32_t count;
    uint32_t *pages;
    size_t page_capacity;
} rf_paged_list;

typedef struct {
    rf_paged items;
    rf_paged_list *lists;
    size_t list_count;
    void *spare; /* stands in for an item that is not there, which a failed file may ask for */
} rf_paged_lists;

/* An array in `memory` bytes, or as many more as it takes to work at `place_count` places of it. */
rf_paged rf_paged_lists_create_array(size_t item_bytes, size_t place_count, size_t memory);

rf_paged_lists rf_paged_lists_create(size_t item_bytes, size_t list_count, size_t memory);
void rf_paged_lists_release(rf_paged_lists *self);

/* What these return is valid until the lists are used again. */

void *rf_paged_lists_append(rf_paged_lists *self, size_t list);

static inline uint64_t rf_paged_lists_place(const rf_paged_lists *self, size_t list, uint32_t index)
{
    unsigned bits = self->items.page_bits;

    return (uint64_t)self->lists[list].pages[index >> bits] << bits | (index & ((1U << bits) - 1));
}

static inline const void *rf_paged_lists_get(rf_paged_lists *self, size_t list, uint32_t index)
{
    return index < self->lists[list].count
               ? rf_paged_get(&self->items, rf_paged_lists_place(self, list, index))
               : self->spare;
}

static inline void *rf_paged_lists_change(rf_paged_lists *self, size_t list, uint32_t index)
{
    return index < self->lists[list].count
               ? rf_paged_change(&self->items, rf_paged_lists_place(self, list, index))
               : self->spare;
}

#endif
