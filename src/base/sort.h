/* Sorting and selection whose results depend on nothing but their input. */
#ifndef RF_BASE_SORT_H
#define RF_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

#define RF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* qsort(), but `items` may be NULL when there are none. */
void rf_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/*
 * Returns the numbers 0 to count - 1, sorted by `compare`, with ties in ascending order. The caller
 * frees them.
 */
uint32_t *rf_sort_order(size_t count, int (*compare)(const void *context, uint32_t a, uint32_t b),
                        const void *context);

/*
 * These return such an order from an array of keys, which is several times faster. NaN comes last.
 */
uint32_t *rf_sort_order_ascending(const uint64_t *keys, size_t count);
uint32_t *rf_sort_order_descending(const double *keys, size_t count);

/*
 * Returns only the first `most` items of the descending order, found in one pass. Use it for a
 * small `most`.
 */
uint32_t *rf_sort_order_highest(const double *keys, size_t count, size_t most);

/*
 * rf_sort(), several times faster for many items. Where two items' keys differ, `compare` must
 * agree with them.
 */
void rf_sort_by_key(void *items, size_t count, size_t size, uint64_t (*key_of)(const void *),
                    int (*compare)(const void *, const void *));

/* Returns a key that sorts values in descending order, with NaN last. */
uint64_t rf_sort_descending_key(double value);

/* Moves the k-th smallest value to place k, smaller ones before it and larger ones after it. */
void rf_select(double *values, size_t count, size_t k);

#endif
