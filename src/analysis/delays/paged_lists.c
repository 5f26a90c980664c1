#include "analysis/delays/paged_lists.h"

#include "base/memory.h"

#include <string.h>

enum { PAGES_PER_PLACE = 2, SPARE_PAGES = 16, MAX_PAGE_BYTES = 32 << 10, MIN_PAGE_BYTES = 512 };

rf_paged rf_paged_lists_create_array(size_t item_bytes, size_t place_count, size_t memory)
{
    size_t pages = PAGES_PER_PLACE * place_count + SPARE_PAGES;
    size_t page_bytes = RF_MAX(RF_MIN(memory / pages, MAX_PAGE_BYTES), MIN_PAGE_BYTES);
    unsigned bits = 0;

    while (item_bytes << (bits + 1) <= page_bytes) {
        bits++;
    }
    size_t cache = pages * (item_bytes << bits);

    return rf_paged_create(item_bytes, bits, memory - RF_MIN(cache, memory), cache);
}

rf_paged_lists rf_paged_lists_create(size_t item_bytes, size_t list_count, size_t memory)
{
    return (rf_paged_lists){
        .items = rf_paged_lists_create_array(item_bytes, list_count, memory),
        .lists = rf_allocate_zeroed(list_count, sizeof(rf_paged_list)),
        .list_count = list_count,
        .spare = rf_allocate_zeroed(1, item_bytes),
    };
}

void rf_paged_lists_release(rf_paged_lists *self)
{
    for (size_t i = 0; i < self->list_count; i++) {
        free(self->lists[i].pages);
    }
    free(self->lists);
    free(self->spare);
    rf_paged_release(&self->items);
}

void *rf_paged_lists_append(rf_paged_lists *self, size_t list)
{
    rf_paged_list *own = &self->lists[list];
    unsigned bits = self->items.page_bits;
    size_t page = own->count >> bits;

    if (page << bits == own->count) {
        RF_RESERVE(own->pages, own->page_capacity, page + 1);
        own->pages[page] = (uint32_t)(self->items.count >> bits);
        for (size_t i = 0; i < (size_t)1 << bits; i++) {
            memset(rf_paged_append(&self->items), 0, self->items.item_bytes);
        }
    }
    return rf_paged_lists_change(self, list, own->count++);
}
