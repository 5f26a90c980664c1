#include "io/paged.h"

#include "base/memory.h"

#include <string.h>

rf_paged rf_paged_create(size_t item_bytes, unsigned page_bits, size_t kept_bytes,
                         size_t cache_bytes)
{
    size_t cached_pages = RF_MAX(cache_bytes / (item_bytes << page_bits), 1);

    return (rf_paged){
        .item_bytes = item_bytes,
        .page_bits = page_bits,
        .kept_pages = kept_bytes / (item_bytes << page_bits),
        .cached = rf_allocate(cached_pages, sizeof(size_t)),
        .cached_pages = cached_pages,
    };
}

void rf_paged_release(rf_paged *array)
{
    free(array->memory);
    free(array->pages);
    free(array->cached);
    rf_file_close(&array->file);
    *array = (rf_paged){0};
}

bool rf_paged_check(const rf_paged *array, rf_error *error)
{
    if (array->fault.status != RF_OK) {
        *error = array->fault;
    }
    return array->fault.status == RF_OK;
}

static size_t page_bytes(const rf_paged *array)
{
    return array->item_bytes << array->page_bits;
}

static uint64_t place_in_file(const rf_paged *array, size_t page)
{
    return (page - array->kept_pages) * page_bytes(array);
}

static void evict(rf_paged *array, size_t number)
{
    rf_paged_slot *page = &array->pages[number];

    if (page->is_changed) {
        page->is_stored = array->fault.status == RF_OK &&
                          (array->file.path || rf_file_open_scratch(&array->file, &array->fault)) &&
                          rf_file_write(&array->file, place_in_file(array, number), page->items,
                                        page_bytes(array), &array->fault);
    }
    if (number == array->page_count - 1) {
        array->room = NULL;
        array->room_end = NULL;
    }
    page->items = NULL;
    page->is_changed = false;
}

/* Returns the page's items. */
static char *give_memory(rf_paged *array, size_t page)
{
    size_t frame = page;

    if (!array->memory) {
        /* Only what is used becomes resident. */
        array->memory =
            rf_allocate_pages((array->kept_pages + array->cached_pages) * page_bytes(array));
    }
    if (page >= array->kept_pages) {
        size_t slot = array->loads % array->cached_pages;

        if (array->loads++ >= array->cached_pages) {
            evict(array, array->cached[slot]);
        }
        array->cached[slot] = page;
        frame = array->kept_pages + slot;
    }
    array->pages[page].items = array->memory + frame * page_bytes(array);
    return array->pages[page].items;
}

void rf_paged_load(rf_paged *array, size_t page)
{
    char *items = give_memory(array, page);

    if (!array->pages[page].is_stored || array->fault.status != RF_OK ||
        !rf_file_read(&array->file, place_in_file(array, page), items, page_bytes(array),
                      &array->fault)) {
        memset(items, 0, page_bytes(array));
    }
}

void rf_paged_make_room(rf_paged *array)
{
    size_t page = array->count >> array->page_bits;

    if (page == array->page_count) {
        RF_RESERVE(array->pages, array->page_capacity, page + 1);
        array->pages[array->page_count++] = (rf_paged_slot){0};
        give_memory(array, page);
    }
    array->room = rf_paged_change(array, array->count);
    array->room_end = array->pages[page].items + page_bytes(array);
}

void rf_paged_start_zeroed(rf_paged *array, uint64_t count)
{
    array->count = count;
    array->page_count = (count + (UINT64_C(1) << array->page_bits) - 1) >> array->page_bits;
    array->page_capacity = array->page_count;
    array->pages = rf_allocate_zeroed(array->page_count, sizeof *array->pages);
}

void rf_paged_append_all(rf_paged *array, const void *items, size_t count)
{
    size_t bytes = count * array->item_bytes;

    for (size_t done = 0; done < bytes;) {
        if (array->room == array->room_end) {
            rf_paged_make_room(array);
        }
        size_t piece = RF_MIN(bytes - done, (size_t)(array->room_end - array->room));

        memcpy(array->room, (const char *)items + done, piece);
        array->room += piece;
        array->count += piece / array->item_bytes;
        done += piece;
    }
}
