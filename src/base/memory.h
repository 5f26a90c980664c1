/*
 * Allocation that never returns NULL. Sizes taken from a file are checked against that file
 * first, so a failure here means that the job is too small for its input, which nothing can repair.
 */
#ifndef RF_BASE_MEMORY_H
#define RF_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define RF_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define RF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RF_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Grows `array` to hold `needed` items. New items are not initialised. */
#define RF_RESERVE(array, capacity, needed) \
    ((array) = rf_grow((array), &(capacity), (needed), sizeof *(array)))

/*
 * Sets the function that is called when memory runs out, which must not return. Without one, the
 * process aborts.
 */
void rf_on_out_of_memory(void (*handler)(size_t bytes));

/*
 * Lets the heap grow in huge pages, which saves most page faults where there are many small arrays.
 * It changes malloc() for the whole process, so only a program may call it, and not the library.
 */
void rf_use_huge_pages_for_heap(void);

/* All of these are released with free(). */
void *rf_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *rf_allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *rf_reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *rf_extend_zeroed(void *items, size_t old_count, size_t count, size_t size)
    __attribute__((returns_nonnull));
void *rf_duplicate(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Allocates page-aligned memory, into which read() is several times faster. */
void *rf_allocate_pages(size_t bytes) __attribute__((returns_nonnull));

/* Use this as a z_stream's zalloc, so that zlib's allocations never fail either. */
void *rf_allocate_for_zlib(void *context, unsigned count, unsigned size);

static inline void *rf_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity) {
        return items;
    }
    *capacity = RF_MAX(needed, 2 * *capacity);
    return rf_reallocate(items, *capacity, size);
}

#endif
