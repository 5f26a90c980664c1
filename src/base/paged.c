#include "base/paged.h"

#include "base/memory.h"

#include <string.h>

rf_paged rf_paged_create(size_t item_bytes, unsigned page_bits, size_t memory_bytes)
{
    size_t most_residents = RF_MAX(memory_bytes / (item_bytes << page_bits), 1);

    return (rf_paged){
        .item_bytes = item_bytes,
        .page_bits = page_bits,
        .residents = rf_allocate(most_residents, sizeof(size_t)),
        .most_residents = most_residents,
    };
}

void rf_paged_release(rf_paged *array)
{
    for (size_t page = 0; page < array->page_count; page++) {
        free(array->pages[page].items);
    }
    free(array->pages);
    free(array->residents);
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

/* Returns the memory that the page had. */
static char *evict(rf_paged *array, size_t number)
{
    rf_page *page = &array->pages[number];
    char *items = page->items;

    if (page->is_changed) {
        page->is_stored = array->fault.status == RF_OK &&
                          (array->file.path || rf_file_open_scratch(&array->file, &array->fault)) &&
                          rf_file_write(&array->file, number * page_bytes(array), items,
                                        page_bytes(array), &array->fault);
    }
    if (number == array->page_count - 1) {
        array->room = NULL;
        array->room_end = NULL;
    }
    page->items = NULL;
    page->is_changed = false;
    return items;
}

static void give_memory(rf_paged *array, size_t page)
{
    size_t *resident = &array->residents[array->loads % array->most_residents];

    array->pages[page].items = array->loads < array->most_residents
                                   ? rf_allocate_zeroed(page_bytes(array), 1)
                                   : evict(array, *resident);
    *resident = page;
    array->loads++;
}

void rf_paged_load(rf_paged *array, size_t page)
{
    give_memory(array, page);
    if (!array->pages[page].is_stored || array->fault.status != RF_OK ||
        !rf_file_read(&array->file, page * page_bytes(array), array->pages[page].items,
                      page_bytes(array), &array->fault)) {
        memset(array->pages[page].items, 0, page_bytes(array));
    }
}

void rf_paged_make_room(rf_paged *array)
{
    size_t page = array->count >> array->page_bits;

    if (page == array->page_count) {
        RF_RESERVE(array->pages, array->page_capacity, page + 1);
        array->pages[array->page_count++] = (rf_page){0};
        give_memory(array, page);
    }
    array->room = rf_paged_change(array, array->count);
    array->room_end = array->pages[page].items + page_bytes(array);
}
