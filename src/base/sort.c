#include "base/sort.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* A fair input needs about 2 log n rounds; one made to defeat the pivots gets sorted. */
enum { MAX_SELECTION_ROUNDS = 96 };

/* Fewer keys are not worth counting their bytes. */
enum { MIN_FOR_RADIX_SORT = 128 };

typedef struct {
    int (*compare)(const void *context, uint32_t a, uint32_t b);
    const void *context;
} ordering;

/* Much is in order already, and qsort() would not notice. */
static bool is_sorted(const char *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < count; i++) {
        if (compare(items + (i - 1) * size, items + i * size) > 0) {
            return false;
        }
    }
    return true;
}

void rf_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1 && !is_sorted(items, count, size, compare)) {
        qsort(items, count, size, compare);
    }
}

static int compare_in_order(const void *first, const void *second, void *context)
{
    const ordering *by = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int order = by->compare(by->context, a, b);

    return order != 0 ? order : RF_COMPARE(a, b);
}

uint32_t *rf_sort_order(size_t count, int (*compare)(const void *context, uint32_t a, uint32_t b),
                        const void *context)
{
    uint32_t *order = rf_allocate(count, sizeof *order);
    ordering by = {compare, context};
    bool is_in_order = true;

    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        is_in_order = is_in_order && (i == 0 || compare(context, i - 1, i) <= 0);
    }
    if (!is_in_order) {
        qsort_r(order, count, sizeof *order, compare_in_order, &by);
    }
    return order;
}

static int compare_keys(const void *context, uint32_t a, uint32_t b)
{
    const uint64_t *keys = context;

    return RF_COMPARE(keys[a], keys[b]);
}

typedef struct {
    uint64_t key;
    uint32_t number;
} numbered_key;

/* Stable. */
static void copy_by_byte(const numbered_key *from, size_t count, unsigned shift, numbered_key *to)
{
    size_t starts[UINT8_MAX + 2] = {0};

    for (size_t i = 0; i < count; i++) {
        starts[(uint8_t)(from[i].key >> shift) + 1]++;
    }
    for (size_t byte = 1; byte <= UINT8_MAX; byte++) {
        starts[byte] += starts[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
    }
}

uint32_t *rf_sort_order_ascending(const uint64_t *keys, size_t count)
{
    if (count < MIN_FOR_RADIX_SORT) {
        return rf_sort_order(count, compare_keys, keys);
    }
    numbered_key *sorted = rf_allocate(count, sizeof *sorted);
    numbered_key *spare = rf_allocate_zeroed(count, sizeof *spare);
    uint32_t *order = rf_allocate(count, sizeof *order);
    uint64_t varying_bits = 0;

    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = (numbered_key){keys[i], i};
        varying_bits |= keys[i] ^ keys[0];
    }
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((uint8_t)(varying_bits >> shift) != 0) {
            numbered_key *used = sorted;

            copy_by_byte(sorted, count, shift, spare);
            sorted = spare;
            spare = used;
        }
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = sorted[i].number;
    }
    free(sorted);
    free(spare);
    return order;
}

void rf_sort_by_key(void *items, size_t count, size_t size, uint64_t (*key_of)(const void *),
                    int (*compare)(const void *, const void *))
{
    if (count < MIN_FOR_RADIX_SORT) {
        rf_sort(items, count, size, compare);
        return;
    }
    if (is_sorted(items, count, size, compare)) {
        return;
    }
    char *unsorted = rf_duplicate(items, count, size);
    uint64_t *keys = rf_allocate(count, sizeof *keys);

    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of(unsorted + i * size);
    }
    uint32_t *order = rf_sort_order_ascending(keys, count);

    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && keys[order[end]] == keys[order[first]]; end++) {
            memcpy((char *)items + end * size, unsorted + order[end] * size, size);
        }
        rf_sort((char *)items + first * size, end - first, size, compare);
    }
    free(unsorted);
    free(keys);
    free(order);
}

uint64_t rf_sort_descending_key(double value)
{
    double magnitude = fabs(value);
    uint64_t bits;

    if (isnan(value)) {
        return UINT64_MAX;
    }
    memcpy(&bits, &magnitude, sizeof bits);
    return value < 0 ? INT64_MAX + bits : INT64_MAX - bits;
}

uint32_t *rf_sort_order_descending(const double *keys, size_t count)
{
    uint64_t *integers = rf_allocate_zeroed(count, sizeof *integers);

    for (size_t i = 0; i < count; i++) {
        integers[i] = rf_sort_descending_key(keys[i]);
    }
    uint32_t *order = rf_sort_order_ascending(integers, count);

    free(integers);
    return order;
}

uint32_t *rf_sort_order_highest(const double *keys, size_t count, size_t most)
{
    /* The one that drops out of a full list lands after its end. */
    uint32_t *order = rf_allocate(most + 1, sizeof *order);

    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = rf_sort_descending_key(keys[i]);
        size_t place = RF_MIN(i, most);

        for (; place > 0 && key < rf_sort_descending_key(keys[order[place - 1]]); place--) {
            order[place] = order[place - 1];
        }
        order[place] = i;
    }
    return order;
}

static int compare_reals(const void *a, const void *b)
{
    return RF_COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of_three(double a, double b, double c)
{
    double low = RF_MIN(a, b);
    double high = RF_MAX(a, b);

    return c < low ? low : RF_MIN(c, high);
}

/* Moves the values below `limit` to the front. It has no branch to mispredict. */
static size_t partition(double *values, size_t count, double limit)
{
    size_t below = 0;

    for (size_t i = 0; i < count; i++) {
        double value = values[i];

        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

void rf_select(double *values, size_t count, size_t k)
{
    for (int round = 0; count > 1; round++) {
        if (round == MAX_SELECTION_ROUNDS) {
            rf_sort(values, count, sizeof *values, compare_reals);
            return;
        }
        double pivot = median_of_three(values[count / 4], values[count / 2], values[3 * count / 4]);
        size_t below = partition(values, count, pivot);

        if (below == 0) {
            /* The pivot is the least value: set all its copies aside. */
            below = partition(values, count, nextafter(pivot, INFINITY));
            if (k < below) {
                return;
            }
        }
        if (k < below) {
            count = below;
        } else {
            values += below;
            count -= below;
            k -= below;
        }
    }
}
