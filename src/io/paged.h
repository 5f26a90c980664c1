/*
 * An array of any length in a fixed amount of memory: pages that do not fit go to a scratch file.
 * The first fault is remembered. From then on lost items read as zeros, so that callers need check
 * only between pieces of work.
 */
#ifndef RF_IO_PAGED_H
#define RF_IO_PAGED_H

#include "io/file.h"

typedef struct {
    char *items; /* NULL unless it is in memory */
    bool is_changed;
    bool is_stored;
} rf_paged_slot;

typedef struct {
    uint64_t count;
    size_t item_bytes;
    unsigned page_bits;
    rf_paged_slot *pages;
    size_t page_count;
    size_t page_capacity;
    char *room; /* for appending: what is left of the last page, while that stays in memory */
    char *room_end;

    char *memory;
    size_t kept_pages; /* the first ones, which never leave memory */
    size_t *cached;    /* a ring of the others that are there, which leave in the order they came */
    size_t cached_pages;
    uint64_t loads;

    rf_file file;
    rf_error fault;
} rf_paged;

/*
 * A page has 2^page_bits items. The first `kept_bytes` stay in memory, and the rest take turns in
 * `cache_bytes`. Neither memory nor a file is taken until it is needed.
 */
rf_paged rf_paged_create(size_t item_bytes, unsigned page_bits, size_t kept_bytes,
                         size_t cache_bytes);
void rf_paged_release(rf_paged *array);

/* False, with the first fault, if there was one. */
bool rf_paged_check(const rf_paged *array, rf_error *error);

/* Gives an empty array `count` items of zeros, which cost nothing until they are used. */
void rf_paged_start_zeroed(rf_paged *array, uint64_t count);

void rf_paged_append_all(rf_paged *array, const void *items, size_t count);

/* Only the inline functions below call these. */
void rf_paged_load(rf_paged *array, size_t page);
void rf_paged_make_room(rf_paged *array);

/* What these three return is valid until the array is used again. */

static inline const void *rf_paged_get(rf_paged *array, uint64_t index)
{
    size_t page = index >> array->page_bits;

    if (!array->pages[page].items) {
        rf_paged_load(array, page);
    }
    return array->pages[page].items + (index - (page << array->page_bits)) * array->item_bytes;
}

static inline void *rf_paged_change(rf_paged *array, uint64_t index)
{
    void *item = (void *)rf_paged_get(array, index);

    array->pages[index >> array->page_bits].is_changed = true;
    return item;
}

/* The new item is not initialised. */
static inline void *rf_paged_append(rf_paged *array)
{
    if (array->room == array->room_end) {
        rf_paged_make_room(array);
    }
    char *item = array->room;

    array->room += array->item_bytes;
    array->count++;
    return item;
}

#endif
